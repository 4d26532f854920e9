"""`refcl check` as a command: its statuses, streams, signals and files. The findings have tests/check."""

import json
import signal
import subprocess

import pytest
from command import BUILD, REFCL, assert_refused, environment, refcl

CORPUS = BUILD / "tests/check_corpus"
CLEAN = f"'{CORPUS}' flush_taken_for_finish twin"
ERROR = f"'{CORPUS}' flush_taken_for_finish bug"
WARNING = f"'{CORPUS}' events_of_a_loop_never_released bug"


def check(script, *options, **keywords):
    return refcl("check", *options, "--", "sh", "-c", script, **keywords)


def kinds(report):
    return [json.loads(line)["kind"] for line in report.read_text().splitlines()]


@pytest.mark.parametrize(
    ("script", "options", "status"),
    [
        (CLEAN, ["--strict"], 0),
        (f"{CLEAN}; exit 37", [], 37),
        (f"{CLEAN}; kill -ABRT $$", [], -signal.SIGABRT),
        (ERROR, [], 66),
        (f"{ERROR}; exit 37", [], 66),
        (f"{ERROR}; kill -KILL $$", [], 66),
        (WARNING, [], 0),
        (WARNING, ["--strict"], 66),
        (ERROR, ["--check", "leak,data-race"], 0),
        ("exit 37", [], 37),
    ],
)
def test_exit_status(script, options, status):
    assert check(script, *options).returncode == status


def test_the_variable_narrows_the_checks_unless_it_is_empty():
    assert check(ERROR, REFCL_CHECK="leak").returncode == 0
    assert check(ERROR, REFCL_CHECK="").returncode == 66


def test_success_without_a_context_is_no_pass():
    assert_refused(check("true"), "without creating an OpenCL context", "--device gpu")


def test_an_application_that_cannot_start():
    assert refcl("check", "--", "no-such-application").returncode == 127


def test_streams_pass_through_before_the_summary():
    result = check(f"{CLEAN}; cat; echo problem >&2", stdin="input")
    assert (result.stdout, result.stderr) == ("input", "problem\nrefcl: found 0 errors and 0 warnings\n")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGUSR1])
def test_the_application_handles_signals_sent_to_the_command(number):
    script = f"trap 'exit 37' {int(number)}; echo ready; read line"
    command = ["env", "--default-signal", REFCL, "check", "--", "sh", "-c", script]
    with subprocess.Popen(command, env=environment(), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        process.send_signal(number)
        assert process.wait() == 37


def test_the_application_does_not_outlive_the_command(tmp_path):
    command = [REFCL, "check", "--", "sh", "-c", "echo ready; read line"]
    variables = environment(TMPDIR=tmp_path)
    with subprocess.Popen(command, env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        process.kill()
        assert process.stdout.read() == b""


def test_a_report_starts_afresh_and_gathers_all_processes(tmp_path):
    report = tmp_path / "report.jsonl"
    report.write_text("old\n")
    result = check(f"cd /; {ERROR} & {WARNING}; wait", cwd=tmp_path, REFCL_REPORT="report.jsonl")
    assert sorted(kinds(report)) == ["command-race", "leak"]
    assert result.stderr.endswith("refcl: found 1 error and 1 warning\n")


def test_findings_are_in_the_report_as_they_occur(tmp_path):
    assert "command-race" in check(f"{ERROR}; cat report.jsonl", "--report", "report.jsonl", cwd=tmp_path).stdout


@pytest.mark.parametrize("name", ["report.sarif", "report.SARIF", "report.sarif.json"])
def test_sarif_with_no_findings(tmp_path, name):
    assert check(CLEAN, "--report", name, cwd=tmp_path).returncode == 0
    assert json.loads((tmp_path / name).read_text())["runs"][0]["results"] == []


def test_relative_suppressions_survive_a_change_of_folder(tmp_path):
    (tmp_path / "known").write_text("command-race\n")
    assert check(f"cd /; {ERROR}", "--suppressions", "known", cwd=tmp_path).returncode == 0


@pytest.mark.parametrize("name", ["scale,other", "scale, line=3", "'scale", "'scale\"", "''", "scale()"])
def test_a_rule_that_fits_no_kernel_is_refused(tmp_path, name):
    (tmp_path / "known").write_text(f"leak\n* kernel={name}\n")
    assert_refused(check("echo started", "--suppressions", "known", cwd=tmp_path), "known:2", "fits no kernel")


def test_findings_pass_through_a_run_with_a_timeout():
    assert check(f"'{REFCL}' run --timeout 250 -- {ERROR}").returncode == 66


def test_wrong_suppressions_are_refused_with_their_line(tmp_path):
    (tmp_path / "known").write_text("leak\nrace kernel=blur\n")
    assert_refused(check("echo started", "--suppressions", "known", cwd=tmp_path), "known:2", "'race'")


@pytest.mark.parametrize("name", ["missing/report.jsonl", "missing/report.sarif", "."])
def test_a_report_that_cannot_be_written_is_refused(tmp_path, name):
    assert_refused(check("echo started", "--report", name, cwd=tmp_path), "cannot write", name)


def test_run_does_not_write_sarif(tmp_path):
    assert_refused(refcl("run", "--report", tmp_path / "report.sarif", "--", "echo", "started"), "refcl check")


def test_no_temporary_file_is_left(tmp_path):
    assert check(f"{ERROR}; kill -KILL $$", TMPDIR=tmp_path).returncode == 66
    assert not list(tmp_path.iterdir())
