"""`refcl run`, help and the version."""

import re
import shutil
import signal
import subprocess

import pytest
from command import BUILD, DRIVER, FAULTY, LIST_PLATFORMS, REFCL, assert_refused, environment, refcl


def platforms(result):
    return [line.split("\t")[0] for line in result.stdout.splitlines()]


def test_version():
    result = refcl("--version")
    assert result.returncode == 0
    assert re.fullmatch(r"refcl \d+\.\d+\.\d+\n", result.stdout)


def test_help_names_the_variable_of_each_option():
    assert re.search(r"--threads N.*REFCL_THREADS", refcl("run", "--help").stdout, re.DOTALL)


def test_no_subcommand_shows_help_and_fails():
    result = refcl()
    assert (result.returncode, result.stdout) == (2, "")
    assert "conform" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        (["walk"], "walk"),
        (["run"], "no application"),
        (["run", "--"], "no application"),
        (["run", "--fast", "--", "true"], "--fast"),
        (["run", "--threads"], "--threads needs a value; see 'refcl run --help'"),
        (["chek", "--", "true"], "did you mean check?"),
        (["./app"], "try: refcl run -- ./app\n"),
        (["./Bo's app"], "try: refcl run -- './Bo'\\''s app'\n"),
        (["--device", "gpu", "check", "--", "true"], "after the subcommand, as in 'refcl check --device"),
        (["--device=gpu", "--", "true"], "after the subcommand, as in 'refcl run --device"),
        (["run", "--timeout", "5s", "--", "true"], "--timeout (REFCL_TIMEOUT) must be a plain number"),
        (["conform", "--timeout", "5s"], "--timeout needs a plain number, with no unit, not '5s'"),
        (["compare", "--relative", "1%", "a.trace"], "--relative needs a plain number, with no unit, not '1%'"),
        (["help"], "try 'refcl --help'"),
        (["conform", "--drivers"], "refcl conform does not take '--drivers'; see 'refcl conform --help'"),
    ],
)
def test_wrong_usage(arguments, word):
    assert_refused(refcl(*arguments), word)


@pytest.mark.parametrize(
    ("program", "remedy"),
    [("app", "write './app'"), ("./app", "interpreter"), ("./app -v", "separate words"), ("absent", "PATH")],
)
def test_a_program_that_cannot_run_gets_a_remedy(program, remedy, tmp_path):
    (tmp_path / "app").write_text("#!/no/such/shell\n")
    (tmp_path / "app").chmod(0o755)
    result = refcl("run", "--", program, cwd=tmp_path)
    assert result.returncode == 127
    assert remedy in result.stderr


@pytest.mark.parametrize("subcommand", ["run", "check", "shake"])
@pytest.mark.parametrize("program", ["./script", "script"])
def test_a_script_with_windows_line_ends_is_named_as_such(subcommand, program, tmp_path):
    (tmp_path / "script").write_bytes(b"#!/bin/sh\r\ntrue\r\n")
    (tmp_path / "script").chmod(0o755)
    result = refcl(subcommand, "--", program, cwd=tmp_path, PATH=tmp_path)
    assert result.returncode == 127
    assert "CRLF" in result.stderr


def test_the_command_loads_no_driver_code():
    libraries = subprocess.run(["ldd", REFCL], capture_output=True, text=True, check=True).stdout
    assert not re.search("LLVM|tbb|OpenCL", libraries)


def test_refcl_is_the_only_platform_whatever_was_set(tmp_path):
    (tmp_path / "other.icd").write_text(str(FAULTY))
    result = refcl("run", "--", LIST_PLATFORMS, OCL_ICD_VENDORS=tmp_path, OCL_ICD_FILENAMES=FAULTY)
    assert platforms(result) == ["refcl"]


def test_the_khronos_loader_is_given_refcl_alone():
    result = refcl("run", "--", "printenv", "OCL_ICD_FILENAMES", OCL_ICD_FILENAMES=FAULTY)
    assert result.stdout == f"{DRIVER.resolve()}\n"


@pytest.mark.parametrize("dashes", [["--"], []])
def test_arguments_arrive_as_typed(dashes):
    words = ["[a,b]", "", "two words", "--help", "--threads", "0", "-abc", "++", "conform", "--", "--version"]
    result = refcl("run", "--threads", "1", *dashes, "printf", "%s\\n", *words)
    assert result.stdout.split("\n")[:-1] == words


def test_streams_and_status_pass_through():
    result = refcl("run", "--", "sh", "-c", "cat; echo problem >&2; exit 37", stdin="input")
    assert (result.returncode, result.stdout, result.stderr) == (37, "input", "problem\n")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1, signal.SIGKILL])
def test_signals_reach_the_application(number):
    command = [REFCL, "run", "--", "sh", "-c", "echo ready; read line"]
    with subprocess.Popen(command, env=environment(), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        process.send_signal(number)
        assert process.wait() == -number


def test_an_application_that_cannot_start(tmp_path):
    missing = refcl("run", "--", "no-such-application")
    assert missing.returncode == 127
    assert "no-such-application" in missing.stderr
    (tmp_path / "data").touch()
    assert refcl("run", "--", tmp_path / "data").returncode == 126


def test_options_override_variables():
    arguments = [
        "--threads",
        "3",
        "--device=gpu",
        "--log",
        "",
        "--",
        "sh",
        "-c",
        "echo $REFCL_THREADS,$REFCL_DEVICE,$REFCL_LOG",
    ]
    assert refcl("run", *arguments, REFCL_THREADS="wrong", REFCL_LOG="calls").stdout == "3,gpu,\n"


@pytest.mark.parametrize(
    ("options", "variables", "words"),
    [
        (["--threads", "0"], {}, ["--threads", "REFCL_THREADS", "1 to"]),
        (["--threads=-1"], {}, ["REFCL_THREADS"]),
        (["--log", "all"], {}, ["REFCL_LOG", "errors", "calls"]),
        ([], {"REFCL_DEVICE": "tpu"}, ["REFCL_DEVICE", "cpu", "gpu"]),
    ],
)
def test_a_wrong_setting_keeps_the_application_from_starting(options, variables, words):
    assert_refused(refcl("run", *options, "--", "echo", "started", **variables), *words)


def test_a_misspelt_name_gets_one_warning():
    result = refcl("run", "--", LIST_PLATFORMS, REFCL_THREDS=2)
    assert platforms(result) == ["refcl"]
    assert result.stderr.count("REFCL_THREADS") == 1


def test_a_moved_prefix_with_spaces_works_through_a_link(tmp_path):
    prefix = tmp_path / "moved to here"
    (prefix / "bin").mkdir(parents=True)
    (prefix / "lib/refcl").mkdir(parents=True)
    shutil.copy(REFCL, prefix / "bin")
    link = tmp_path / "link"
    link.symlink_to(prefix / "bin/refcl")
    assert_refused(refcl("run", "--", "true", command=link), "librefcl.so", "missing")

    for file in (BUILD / "lib/refcl").iterdir():
        (prefix / "lib/refcl" / file.name).symlink_to(file)
    assert platforms(refcl("run", "--", LIST_PLATFORMS, command=link)) == ["refcl"]
    result = refcl("conform", "origins/intel", command=link)
    assert result.returncode == 0
    assert "moved to here" in result.stdout
