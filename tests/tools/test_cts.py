"""The CTS runner, against a script that ends in each of the ways that a CTS program can."""

import subprocess
import sys
from pathlib import Path

import pytest

RUNNER = Path(__file__).resolve().parents[2] / "tools" / "cts.py"
PROGRAM = r"""#!/bin/sh
report() { echo "{\"results\": {\"$1\": \"$2\"}}" >"$CL_CONFORMANCE_RESULTS_FILENAME"; }
[ "$1" = --list ] || echo "$1" >>started
case $1 in
  --list) printf '\t%s\n' passes skips fails fails_a_sub_test says_nothing crashes_at_exit hangs ;;
  passes) report "$1" pass ;;
  skips) report "$1" skip ;;
  fails) report "$1" fail; exit 1 ;;
  fails_a_sub_test) echo 'FAILED 1 of 2 sub-tests.'; report "$1" pass ;;
  crashes_at_exit) report "$1" pass; kill -KILL $$ ;;
  hangs) exec sleep 600 ;;
esac
"""


@pytest.fixture
def cts(tmp_path):
    program = tmp_path / "test_conformance" / "basic" / "test_basic"
    program.parent.mkdir(parents=True)
    program.write_text(PROGRAM)
    program.chmod(0o755)
    return tmp_path


def run(cts, *arguments):
    command = [sys.executable, RUNNER, cts, "--results", cts / "results", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_each_outcome_is_counted_and_named(cts):
    run(cts, "basic:hangs", "--timeout", "0.1")
    run(cts, "basic:[!h]*")
    result = run(cts, "basic", "--report")
    assert result.returncode == 1
    assert "| `basic` | 7 | 1 | 1 | 3 | 1 | 1 |" in result.stdout
    assert "Skipped:\n\n- `basic`: `skips`\n" in result.stdout
    assert "Crashed:\n\n- `basic`: `crashes_at_exit`\n" in result.stdout


def test_a_second_run_repeats_only_failures(cts):
    for _ in range(2):
        run(cts, "basic:passes", "basic:skips", "basic:fails")
    assert (cts / "test_conformance/basic/started").read_text().split() == ["passes", "skips", "fails", "fails"]


def test_success_needs_every_selected_test_to_have_run(cts):
    assert run(cts, "basic:passes", "basic:skips").returncode == 0
    report = run(cts, "basic", "--report")
    assert report.returncode == 1
    assert "5 tests have not run" in report.stdout


@pytest.mark.parametrize(
    ("selector", "message"),
    [("basik", "matches none of"), ("basic:absent", "matches none of"), ("api", "no built program")],
)
def test_a_wrong_selection_is_a_usage_error(cts, selector, message):
    result = run(cts, selector)
    assert result.returncode == 2
    assert message in result.stderr


def test_conversions_is_not_given_its_own_name_as_a_filter(cts):
    program = cts / "test_conformance" / "conversions" / "test_conversions"
    program.parent.mkdir()
    program.write_text('#!/bin/sh\n[ "$1" = --list ] && printf "\\tconversions\\n" || echo "$@" >arguments\n')
    program.chmod(0o755)
    run(cts, "conversions", "--reduction", "8")
    assert (program.parent / "arguments").read_text() == "-[8]\n"
