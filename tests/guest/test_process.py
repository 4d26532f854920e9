"""refcl leaves the application's memory, descriptors and libraries alone, and no kernel spoils a later run."""

import json
import shlex
from pathlib import Path

import pytest
from guest import BUILD, REFCL, findings_in, refcl, run

OLD_TBB = BUILD / "tests/old_tbb/libtbb.so.12"


def with_streams(redirection, *words):
    return run("sh", "-c", f"{shlex.join(map(str, words))} {redirection}")


def test_kernel_memory_is_far_from_all_other(app):
    result = refcl("run", "--", app, "measure_distances")
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("more_kernels", [0, 100])
def test_nothing_is_made_of_a_program_that_a_kernel_has_overwritten(app, more_kernels):
    def copy_table(*argument):
        return refcl(
            "run", "--cache", "cache", "--log", "errors", "--", app, "copy_table", *argument, MORE_KERNELS=more_kernels
        )

    poked = copy_table("poke")
    assert poked.stdout == "launch -5\nbinary -5\n"
    assert "overwritten" in poked.stderr
    later = copy_table()
    assert (later.returncode, later.stdout) == (0, "launch 0\nbinary 0\n")


@pytest.mark.parametrize("scenario", ["allocate_sparsely", "compare_with_free"])
def test_checking_touches_none_of_the_applications_allocations(app, scenario):
    result = refcl("check", "--", app, scenario)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("threads", ["1", "4"])
def test_the_application_can_finalize_its_onetbb(threads):
    assert refcl("run", "--threads", threads, "--", BUILD / "tests/tbb_application").returncode == 0


def test_it_works_beside_an_old_onetbb(app):
    result = refcl("run", "--threads", "4", "--", "env", f"LD_PRELOAD={OLD_TBB}", app, "work")
    assert (result.returncode, result.stderr) == (0, "")


def test_a_onetbb_that_is_loaded_later_is_the_applications_own(app):
    result = refcl("run", "--threads", "4", "--", app, "load_tbb_late", OLD_TBB, LD_LIBRARY_PATH=OLD_TBB.parent)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("closed", [">&-", "2>&-", "<&- >&- 2>&-"])
class TestWithStreamsClosed:
    def test_the_report_has_only_the_finding(self, app, closed):
        assert with_streams(closed, REFCL, "check", "--report", "r", "--", app, "print_and_overrun").returncode == 66
        assert [finding["kind"] for finding in findings_in("r")] == ["out-of-bounds"]

    def test_sarif_is_sound(self, app, closed):
        with_streams(closed, REFCL, "check", "--report", "r.sarif", "--", app, "print_and_overrun")
        assert len(json.loads(Path("r.sarif").read_text())["runs"][0]["results"]) == 1

    def test_the_timeline_is_sound_and_the_report_without_the_command(self, app, closed):
        options = ["--check", "all", "--report", "r", "--timeline", "t"]
        with_streams(closed, REFCL, "run", *options, "--", app, "print_and_overrun")
        assert len(findings_in("r")) == 1
        assert json.loads(Path("t").read_text())["traceEvents"]

    def test_the_trace_and_its_report_are_sound(self, app, closed):
        with_streams(closed, REFCL, "record", "-o", "t", "--", app, "print_and_overrun")
        assert with_streams(closed, REFCL, "compare", "--report", "r", "t").returncode == 66
        assert [finding["kind"] for finding in findings_in("r")] == ["application-undefined"]

    def test_junit_is_sound(self, app, closed):
        options = ["--runs", "1", "--check", "all", "--junit", "j"]
        assert with_streams(closed, REFCL, "shake", *options, "--", app, "print_and_overrun").returncode == 66
        assert Path("j").read_text().startswith("<?xml")


@pytest.mark.parametrize("command", ["check --report r --timeline t", "compare --report r"])
def test_a_file_that_takes_over_a_descriptor_is_not_written(app, command):
    assert refcl(*command.split(), "--", app, "close_all_and_overrun", "own").returncode == 66
    assert Path("own").read_bytes() == b""
    assert len(findings_in("r")) == 1


def test_a_timeline_has_all_processes_of_one_run_and_none_of_an_earlier(app):
    for _ in range(2):
        refcl("run", "--timeline", "t", "--", "sh", "-c", f"{app} overrun; {app} overrun")
    events = json.loads(Path("t").read_text())["traceEvents"]
    assert len([event for event in events if event["ph"] == "X" and "'k'" in event["name"]]) == 2


def test_an_inherited_default_platform_does_not_hide_refcl(app):
    assert refcl("run", "--", app, "do_nothing", OCL_ICD_DEFAULT_PLATFORM=1).returncode == 0


@pytest.mark.parametrize("library", ["librefcl.so", "librefcl-recorder.so"])
def test_a_loader_that_opens_the_driver_twice_lists_it_once(library, tmp_path):
    for name in "first.icd", "second.icd":
        Path(name).write_text(f"{BUILD}/lib/refcl/{library}\n")
    listing = ["env", f"OCL_ICD_VENDORS={tmp_path}", BUILD / "lib/refcl/refcl-platforms"]
    result = refcl("record", "-o", "t", "--", *listing)
    assert [line.split("\t")[0] for line in result.stdout.splitlines()] == ["refcl"]
