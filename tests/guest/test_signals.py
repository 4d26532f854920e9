"""On SIGTERM and Ctrl-C each command ends, leaves no process, and leaves its files readable."""

import json
import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from guest import REFCL, findings_in, refcl

SIGNALS = [signal.SIGTERM, signal.SIGINT]


def wait_until(condition):
    while not condition():
        time.sleep(0.01)


def has_text(path):
    return Path(path).exists() and Path(path).read_text(errors="replace") != ""


def processes_in_this_folder():
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cwd").readlink() == Path.cwd() and int(process.name) != os.getpid():
                found.append((process / "cmdline").read_text())
        except OSError:
            continue
    return found


def interrupt(words, is_ready, number, whole_group=False):
    """Returns the command's status."""
    Path("tmp").mkdir(exist_ok=True)
    command = ["env", "--default-signal", f"TMPDIR={Path.cwd()}/tmp", REFCL, *words]
    with Path("log").open("w") as log, subprocess.Popen(command, stderr=log, start_new_session=True) as process:
        try:
            wait_until(is_ready)
            (os.killpg if whole_group else os.kill)(process.pid, number)
            status = process.wait(timeout=60)
        finally:
            process.kill()
    assert processes_in_this_folder() == []
    assert list(Path("tmp").iterdir()) == []
    return status


def endless(app, *argument):
    """A grandchild, as under a test runner."""
    return ["--", "sh", "-c", f"{app} run_for_ever {' '.join(argument)} > started; true"]


def has_started():
    return has_text("started")


@pytest.mark.parametrize("number", SIGNALS)
@pytest.mark.parametrize("whole_group", [False, True])
def test_compare_does_not_go_on_to_judge(app, number, whole_group):
    assert interrupt(["compare", "-o", "t", *endless(app)], has_started, number, whole_group) == -number
    assert "application-undefined" not in Path("log").read_text()
    assert "command 0, kernel 'k', has undefined behaviour" in refcl("compare", "--timeout", "5", "t").stderr


@pytest.mark.parametrize("command", ["record -o t", "run --timeout 600", "compare"])
def test_an_application_that_ignores_the_signal_is_killed(app, command):
    words = [*command.split(), "--", "sh", "-c", f"exec {app} run_for_ever deaf > started"]
    assert interrupt(words, has_started, signal.SIGTERM) == -signal.SIGTERM


@pytest.mark.parametrize("deaf", [[], ["deaf"]])
def test_check_keeps_its_findings(app, deaf):
    assert interrupt(["check", "--report", "r.sarif", *endless(app, *deaf)], has_started, signal.SIGTERM) == 66
    assert len(json.loads(Path("r.sarif").read_text())["runs"][0]["results"]) == 1


def test_an_application_that_gives_up_gracefully_has_not_passed(app):
    script = f"{app} work; trap 'exit 0' TERM; echo yes > started; while :; do sleep 0.01; done"
    assert interrupt(["check", "--", "sh", "-c", script], has_started, signal.SIGTERM) == -signal.SIGTERM


def junit_errors():
    return [error.get("type") for error in ElementTree.parse("j").iter("error")]


@pytest.mark.parametrize("number", SIGNALS)
def test_shake_says_in_its_results_that_it_was_interrupted(app, number):
    words = ["shake", "--junit", "j", "--", "sh", "-c", f"setsid {app} run_for_ever > started; true"]
    assert interrupt(words, has_started, number) == -number
    assert junit_errors() == ["interrupted"]


@pytest.mark.parametrize("number", SIGNALS)
def test_so_does_conform(number):
    words = ["conform", "--repeat", "100000", "--junit", "j"]
    assert interrupt(words, Path("j").exists, number) == -number
    assert junit_errors() == ["interrupted"]


@pytest.fixture
def endless_trace(app):
    def has_recorded_the_start():
        return has_started() and refcl("replay", "--timeout", "2", "t").returncode == 124

    interrupt(["record", "-o", "t", *endless(app)], has_recorded_the_start, signal.SIGTERM)
    Path("log").unlink()
    return "t"


@pytest.mark.parametrize("number", SIGNALS)
def test_the_judge_finishes_its_reports(endless_trace, number):
    def has_judged_one():
        return has_text("log") and "command 0" in Path("log").read_text()

    assert interrupt(["compare", "--report", "r.html", endless_trace], has_judged_one, number) == -number
    assert "the judging was interrupted" in Path("r.html").read_text()
    assert Path("r.html").read_text().endswith("</html>\n")
    assert interrupt(["compare", "--report", "r.jsonl", endless_trace], has_judged_one, number) == -number
    assert len(findings_in("r.jsonl")) == 1


@pytest.mark.parametrize("command", ["replay t", "extract t 1 -o out"])
def test_replay_and_extract_end(endless_trace, command):
    def is_at_work():
        return any("refcl-replay" in line or "refcl-judge" in line for line in processes_in_this_folder())

    assert interrupt(command.split(), is_at_work, signal.SIGTERM) == -signal.SIGTERM


def test_a_timeout_leaves_no_grandchild(app):
    assert refcl("record", "--timeout", "1", "-o", "t", *endless(app)).returncode == 124
    assert processes_in_this_folder() == []


PROMPT = """
import pathlib, signal, sys, time, tty
signal.signal(signal.SIGINT, lambda *_: None)
tty.setcbreak(0)
pathlib.Path("started").write_text("yes")
sys.stdin.read(1)
time.sleep(4)  # longer than a program has to end
sys.exit(37)
"""


def test_a_program_with_a_prompt_keeps_ctrl_c_for_itself():
    child, terminal = pty.fork()
    if child == 0:
        os.execvp("env", ["env", "--default-signal", REFCL, "check", "--", sys.executable, "-c", PROMPT])
    wait_until(has_started)
    os.write(terminal, b"\x03x")
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 37
