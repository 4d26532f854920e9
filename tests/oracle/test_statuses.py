"""`refcl compare` passes nothing that it has not judged, and its last line says who is at fault."""

from pathlib import Path

import pytest
from oracle_command import REFCL, frames, record, refcl, run


def last_line(result):
    return [line for line in result.stderr.splitlines() if line.startswith("refcl: ")][-1]


def record_with_a_foreign_binary(application):
    Path("kept.bin").write_text("kernel void k(global int* out) { out[0] = 1; }")
    record(application, "kept.bin", TEXT_BINARIES=1)


@pytest.mark.parametrize("command", ["compare", "replay"])
def test_transfers_do_not_make_up_for_launches_that_cannot_be_run(command):
    record_with_a_foreign_binary("from_a_binary")
    result = refcl(command, "app.trace")
    assert result.returncode == 2
    assert "no launch was" in last_line(result)


def test_launches_that_are_not_judged_are_counted_and_fail_a_strict_run():
    record_with_a_foreign_binary("from_a_binary_and_a_source")
    result = refcl("compare", "app.trace")
    assert result.returncode == 0
    assert "1 of 2 launches could not be judged" in last_line(result)
    assert "found no fault" not in result.stderr
    assert refcl("compare", "--strict", "app.trace").returncode == 66


@pytest.mark.parametrize("command", ["compare", "replay"])
def test_a_trace_is_cut_short_wherever_it_ends(command):
    record("pipeline")
    whole = Path("app.trace").read_bytes()
    for count in 1, 2, 3, 9:
        Path("cut.trace").write_bytes(whole[: -sum(map(len, frames(whole)[-count:]))])
        result = refcl(command, "cut.trace")
        assert result.returncode == 2
        assert "cut short" in last_line(result)


def test_an_error_before_the_cut_still_counts():
    record("pipeline", SKIP_GROUP="add")
    Path("cut.trace").write_bytes(Path("app.trace").read_bytes()[:-1])
    assert refcl("compare", "cut.trace").returncode == 66


def test_a_judge_that_lacks_memory_gives_no_pass():
    record("large_launch")
    statuses = {}
    for mebibytes in 500, 800, 1100, 1400, 1700, 64000:
        result = run("prlimit", f"--as={mebibytes << 20}", REFCL, "compare", "app.trace", REFCL_THREADS=1)
        assert (result.returncode, "found no fault" in result.stderr) in [(2, False), (0, True)], result.stderr
        assert result.returncode == 2 or ": 1 same\n" in result.stderr
        statuses[mebibytes] = result.returncode
    assert (statuses[500], statuses[64000]) == (2, 0)


def test_the_last_line_names_the_drivers_fault_before_an_earlier_one_of_the_application():
    record("early_bug_and_then_pipeline", SKIP_GROUP="add")
    assert last_line(refcl("compare", "app.trace")) == (
        "refcl: the driver's first fault is in command 4, kernel 'add'; "
        "the application's first fault is in command 0, kernel 'early'"
    )
