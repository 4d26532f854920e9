"""No option that names an output destroys a file by a slip, and a wrong one stops the command before the run."""

import os
import subprocess

import pytest
from command import assert_refused, refcl

OPTIONS = ["run --report", "run --timeline", "check --report", "check --timeline", "shake --junit", "shake --report"]
OPTIONS += ["record -o", "compare -o", "compare --report"]
each_option = pytest.mark.parametrize("option", [each.split() for each in OPTIONS], ids=OPTIONS)


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@each_option
@pytest.mark.parametrize(("content", "mode"), [("\x7fELF", 0o644), ("#!/bin/sh\n", 0o755), ("echo mine\n", 0o755)])
def test_a_program_is_not_replaced(option, content, mode, tmp_path):
    program = tmp_path / "app"
    program.write_text(content)
    program.chmod(mode)
    assert_refused(refcl(*option, "./app", "--", "echo", "started"), option[1], "'./app', which is a program")
    assert program.read_text() == content


@each_option
def test_an_input_is_not_replaced_under_any_name(option, tmp_path):
    (tmp_path / "mine").write_text("leak\n")
    os.link("mine", "link")
    for arguments, variables in (["mine"], {}), (["--input=./mine"], {}), ([], {"REFCL_SUPPRESSIONS": "mine"}):
        assert_refused(refcl(*option, "link", "--", "echo", *arguments, **variables), "also an input")
    assert (tmp_path / "mine").read_text() == "leak\n"


@each_option
@pytest.mark.parametrize(("program", "status"), [("./absent", 127), ("./data", 126), ("./script", 127), ("/", 126)])
def test_no_output_is_touched_unless_the_application_can_run(option, program, status, tmp_path):
    (tmp_path / "data").touch()
    (tmp_path / "script").write_text("#!/no/such/shell\n")
    (tmp_path / "script").chmod(0o755)
    (tmp_path / "old").write_text("mine")
    for output in "old", "new":
        assert refcl(*option, output, "--", program).returncode == status
    assert (tmp_path / "old").read_text() == "mine"
    assert not (tmp_path / "new").exists()


@each_option
def test_an_output_that_cannot_be_written_stops_the_run(option):
    assert_refused(refcl(*option, "no/file", "--", "echo", "started"), "cannot write 'no/file'", option[1])


def test_conform_has_the_guard_too(tmp_path):
    (tmp_path / "my.icd").write_text("mine")
    assert_refused(refcl("conform", "--driver", "my.icd", "--junit", "my.icd"), "also an input")


def test_two_outputs_do_not_share_a_file():
    assert_refused(refcl("check", "--report", "a.sarif", "--timeline", "./a.sarif", "--", "true"), "--timeline")


@pytest.mark.parametrize("content", ["", '{"kind":"leak"}\n'])
def test_an_earlier_report_is_replaced_where_every_file_is_executable(content, tmp_path):
    report = tmp_path / "report.jsonl"
    report.write_text(content)
    report.chmod(0o777)
    assert refcl("check", "--report", report, "--", "sh", "-c", "exit 37").returncode == 37
    assert report.read_text() == ""


def test_a_new_file_may_be_named_like_a_word_of_the_application():
    assert refcl("check", "--report", "word", "--", "sh", "-c", "exit 37", "word").returncode == 37


def test_the_reader_of_a_fifo_gets_the_whole_report():
    os.mkfifo("report.sarif")
    with subprocess.Popen(["cat", "report.sarif"], stdout=subprocess.PIPE, text=True) as reader:
        assert refcl("check", "--report", "report.sarif", "--", "sh", "-c", "exit 37").returncode == 37
        assert '"runs"' in reader.stdout.read()


def test_a_timeline_needs_a_regular_file():
    assert_refused(refcl("run", "--timeline", "/dev/null", "--", "echo", "started"), "not a regular file")


@pytest.mark.parametrize("subcommand", ["run", "check", "shake"])
def test_only_compare_writes_html(subcommand):
    assert_refused(refcl(subcommand, "--report", "r.HTML", "--", "echo", "started"), "refcl compare")


def test_a_report_without_a_check_gets_a_warning():
    assert "add --check" in refcl("run", "--report", "r.jsonl", "--", "true").stderr
    assert refcl("run", "--report", "r.jsonl", "--check", "leak", "--", "true").stderr == ""
