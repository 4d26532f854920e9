"""`refcl check` and `refcl shake` show each finding once, and pass nothing that they have not tested."""

import json
import sys
from pathlib import Path

import pytest
from guest import REFCL, compiled, findings_in, refcl, run


def in_a_shell(script, *options):
    return refcl("check", *options, "--", "sh", "-c", script)


def sarif_results(path):
    return json.loads(Path(path).read_text())["runs"][0]["results"]


@pytest.mark.parametrize("redirection", ["", "2>/dev/null", "2>&1", "2>&-"])
def test_a_finding_is_shown_once_wherever_the_childs_streams_go(app, redirection):
    result = in_a_shell(f"{app} overrun {redirection}")
    assert result.returncode == 66
    assert (result.stdout + result.stderr).count("[out-of-bounds]") == result.stderr.count("[out-of-bounds]") == 1


@pytest.mark.parametrize("fails", [False, True])
def test_so_it_is_under_test_runners(app, fails):
    Path("CTestTestfile.cmake").write_text(f'add_test(first sh -c "{app} overrun; exit {int(fails)}")\n')
    Path("test_it.py").write_text(f"import os\ndef test_it(): assert os.system('{app} overrun') == {int(fails)}\n")
    for runner in ["ctest", "--output-on-failure"], [sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider"]:
        result = run("sh", "-c", '"$@" 2>&1', "sh", REFCL, "check", "--", *runner)
        assert (result.returncode, result.stdout.count("[out-of-bounds]")) == (66, 1)
        assert refcl("check", "--", *runner).stderr.count("[out-of-bounds]") == 1


def test_shake_shows_what_a_runner_has_swallowed(app):
    result = refcl("shake", "--check", "all", "--", "sh", "-c", f"{app} overrun 2>/dev/null")
    assert (result.returncode, result.stderr.count("[out-of-bounds]")) == (66, 1)


def test_a_finding_is_shown_while_the_application_runs(app):
    script = f"{app} overrun; until grep -q out-of-bounds log; do sleep 0.01; done"
    assert refcl("run", "--", "sh", "-c", '"$0" check -- sh -c "$1" 2> log', REFCL, script).returncode == 66


def test_findings_are_not_lost_with_the_temporary_folders_contents(app, tmp_path):
    script = f"{app} ask_for_a_vendors_query; rm refcl-journal-*; {app} overrun"
    result = refcl("check", "--", "sh", "-c", script, TMPDIR=tmp_path)
    assert result.stderr.endswith("found 1 error and 1 warning\n")


def test_a_process_that_outlives_the_command_shows_its_findings_itself(app, tmp_path):
    script = f"{app} work; (while kill -0 $PPID 2>/dev/null; do sleep 0.01; done; {app} overrun) &"
    assert (
        "[out-of-bounds]"
        in refcl("run", "--", "sh", "-c", '"$0" check -- sh -c "$1"; true', REFCL, script, TMPDIR=tmp_path).stderr
    )


def test_one_bug_in_many_processes_is_one_finding_with_a_count(app):
    script = f"{app} overrun & cd {app.parent}; ./application overrun & {app} overrun; wait"
    result = in_a_shell(script, "--report", "r.jsonl")
    assert result.stderr.count("[out-of-bounds]") == 1
    assert "3 times in all" in result.stderr
    assert result.stderr.endswith("found 1 error and 0 warnings\n")
    assert [finding["count"] for finding in findings_in("r.jsonl")] == [3]
    in_a_shell(script, "--report", "r.sarif")
    assert [each["occurrenceCount"] for each in sarif_results("r.sarif")] == [3]


def test_so_is_one_failed_query_in_several_executables(app, tmp_path):
    other = compiled(tmp_path / "other", "gcc", "-O1")
    result = in_a_shell(f"{app} ask_for_a_vendors_query; {other} ask_from_elsewhere", "--report", "r.jsonl")
    assert result.stderr.endswith("found 0 errors and 1 warning\n")
    assert [finding["count"] for finding in findings_in("r.jsonl")] == [2]


def test_two_bugs_at_one_line_number_of_kernels_with_one_name_stay_two(app):
    sources = [f"kernel void k(global int* a) {{ a[{index}] = 1; }}" for index in ("get_global_id(0)", "-1")]
    result = in_a_shell("; ".join(f"{app} run_source '{source}'" for source in sources), "--check", "out-of-bounds")
    assert result.stderr.endswith("found 2 errors and 0 warnings\n")


@pytest.mark.parametrize("comment", ["plain", "größer", "日本語", "😀", "é" * 200])
@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_sarif_counts_columns_in_code_points(app, comment, start):
    line = f"kernel void k(global int* a) {{ /* {comment} */ a[get_global_id(0)] = 1; }}"
    refcl("check", "--report", "r.sarif", "--", app, "run_source", start + line)
    (result,) = sarif_results("r.sarif")
    assert result["locations"][0]["physicalLocation"]["region"]["startColumn"] == line.index("=") + 1


@pytest.mark.parametrize("command", ["check", "shake", "compare"])
@pytest.mark.parametrize(
    ("step", "reason"),
    [
        ("source", "clBuildProgram returned CL_BUILD_PROGRAM_FAILURE"),
        ("option", "clBuildProgram returned CL_INVALID_BUILD_OPTIONS"),
        ("name", "clCreateKernel returned CL_INVALID_KERNEL_NAME"),
        ("launch", "clEnqueueNDRangeKernel returned CL_INVALID_WORK"),
    ],
)
def test_a_fall_back_to_the_host_is_no_pass(app, command, step, reason):
    result = refcl(command, "--", app, "fall_back", step)
    assert result.returncode == 2
    assert reason in result.stderr.splitlines()[-1]


@pytest.mark.parametrize("command", ["check", "shake --runs 2", "compare"])
def test_one_launch_in_any_process_is_a_test(app, command):
    script = f"{app} fall_back source; {app} fall_back none"
    assert refcl(*command.split(), "--", "sh", "-c", script).returncode == 0


@pytest.mark.parametrize("command", ["check", "shake", "compare"])
@pytest.mark.parametrize("scenario", ["do_nothing", "leak_the_context"])
def test_a_context_alone_is_no_pass(app, command, scenario):
    assert refcl(command, "--", app, scenario).returncode == 2


@pytest.mark.parametrize("command", ["check", "shake"])
def test_nor_is_a_program_that_got_no_buffer(app, command):
    result = refcl(command, "--", app, "fall_back_for_lack_of_a_buffer")
    assert result.returncode == 2
    assert "clCreateBuffer returned CL_INVALID_BUFFER_SIZE" in result.stderr.splitlines()[-1]


def test_a_launch_that_nobody_waits_for_is_checked(app):
    assert refcl("check", "--", app, "overrun_and_do_not_wait").returncode == 66


def test_a_leak_is_reported_after_the_exit_handlers_under_ctest_and_can_be_hidden(tmp_path):
    app = compiled(tmp_path / "sanitized", "gcc", "-fsanitize=address")
    Path("CTestTestfile.cmake").write_text("".join(f"add_test({name} env A=1 {app} leak_a_buffer)\n" for name in "ab"))
    assert refcl("check", "--report", "known.jsonl", "--", "ctest").returncode == 0
    assert [finding["tests"] for finding in findings_in("known.jsonl")] == [["a", "b"]]
    Path("known.supp").write_text("leak\n")
    for option, file, words in (
        ("--baseline", "known.jsonl", "in the baseline"),
        ("--suppressions", "known.supp", "suppressed"),
    ):
        result = refcl("check", "--strict", option, file, "--", app, "leak_a_buffer")
        assert (result.returncode, result.stderr.splitlines()[0]) == (0, f"refcl: not shown: 1 finding {words}")


def test_a_baseline_covers_only_as_many_calls_as_it_has(app):
    refcl("check", "--report", "known.jsonl", "--", app, "use_after_release")
    assert refcl("check", "--baseline", "known.jsonl", "--", app, "use_after_release").returncode == 0
    assert refcl("check", "--baseline", "known.jsonl", "--", app, "use_after_release", "twice").returncode == 66


def test_the_driver_is_not_blamed_for_a_source_that_was_freed(app):
    assert "driver-differs" not in refcl("compare", "--", app, "free_the_source").stderr


def test_the_applications_own_failure_comes_first(app):
    assert in_a_shell(f"{app} fall_back source; exit 37").returncode == 37


def test_sarif_says_that_nothing_was_checked(app):
    refcl("check", "--report", "r.sarif", "--", app, "fall_back", "source")
    assert json.loads(Path("r.sarif").read_text())["runs"][0]["invocations"] == [{"executionSuccessful": False}]
