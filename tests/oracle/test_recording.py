"""`refcl record`, `replay` and `extract` take all kinds of command, and say when they cannot."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from oracle_command import APPLICATION, BUILD, REFCL, WRONG_DRIVER, compare, extract, frames, record, refcl, run

# The least that a machine with a GPU needs.
RECORDING_KIT = ["bin/refcl"] + [
    f"lib/refcl/{name}"
    for name in ("librefcl-recorder.so", "refcl-replay", "refcl-platforms", "refcl-cases", "refcl-describe")
]


def assert_refused(result, *words):
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1), result.stderr
    for word in words:
        assert word in result.stderr


@pytest.mark.parametrize(
    ("application", "commands"),
    [("buffers", 9), ("images", 9), ("svm", 5), ("usm", 3), ("linked_programs", 2), ("events", 4)],
)
def test_each_command_is_judged_replayed_and_extracted(application, commands):
    record(application, REFCL_DEVICE="gpu")
    assert compare() == []
    result = refcl("replay", "--strict", "app.trace")
    assert result.returncode == 0
    assert f"replayed {commands} commands" in result.stderr
    for command in range(commands):
        assert run(extract(command)).stdout.endswith("PASS\n"), command


def test_a_program_in_opencl_c_3_1_is_judged():
    record("kernel", "out[i] = __OPENCL_C_VERSION__;", "int", "-cl-std=CL3.1")
    assert compare() == []


def test_a_wrong_result_in_usm_that_is_reached_indirectly_is_found():
    record("usm", SKIP_GROUP="add")
    firsts = [finding["differences"][0]["first"] for finding in compare()]
    assert len(firsts) == 1 and firsts[0]["driver"] != firsts[0]["refcl"]


@pytest.mark.parametrize("command", ["run", "check"])
def test_the_host_cannot_read_the_usm_of_a_device_with_memory_of_its_own(command):
    assert refcl(command, "--", *APPLICATION, "usm", "host_reads").stdout == "6\n"
    result = refcl(command, "--device", "gpu", "--", *APPLICATION, "usm", "host_reads")
    assert result.returncode != 0 and result.stdout == ""
    assert "the host accessed byte 12 of a USM device allocation of 256 bytes" in result.stderr


def test_fine_grained_svm_is_read_at_each_launch_and_its_mappings_are_no_commands():
    record("fine_svm")
    assert compare() == []
    assert "replayed 2 commands" in refcl("replay", "app.trace").stderr

    record("fine_svm", SKIP_GROUP="twice")
    firsts = [finding["differences"][0]["first"] for finding in compare()]
    assert [(first["index"], first["driver"], first["refcl"]) for first in firsts] == [(48, 1, 2), (48, 1, 14)]


def test_fine_grained_svm_that_the_kernel_does_not_write_may_change_meanwhile():
    record("fine_svm", PRELUDE="#define STRAY data[64 + get_global_id(0)] += 1")
    assert refcl("replay", "--strict", "app.trace").returncode == 66
    assert compare() == []


def test_the_trace_has_the_headers_that_the_compiler_took():
    record("headers_with_namesakes")
    assert compare() == []


def test_replay_says_where_another_driver_differs():
    record("pipeline")
    result = refcl("replay", "--strict", "--driver", WRONG_DRIVER, "app.trace", FLIP="count:64")
    assert result.returncode == 66
    assert re.findall(r"command (\d+),", result.stderr) == ["2"]
    assert "element 2 is 8 here and 9 in the recording" in result.stderr


def test_the_behaviour_cases_of_events_and_callbacks_hold_under_the_recorder():
    recorder = BUILD / "lib/refcl/librefcl-recorder.so"
    record("two_queues", "event")
    variables = {"_REFCL_RECORD_DRIVER": BUILD / "lib/refcl/librefcl.so", "_REFCL_RECORD_TRACE": "app.trace"}
    for pattern in "origins/*", "queues/*", "events/*", "callbacks/*":
        result = refcl("conform", "--driver", recorder, "--required", pattern, **variables)
        assert result.returncode == 0, result.stdout
    (finding,) = compare()
    assert "clEnqueueNativeKernel, cannot be judged: it is a function of the application's" in finding["message"]


def test_a_crash_loses_nothing_before_it():
    result = refcl("record", "-o", "app.trace", "--", *APPLICATION, "crashes")
    assert result.returncode == -9
    assert "6 same" in refcl("compare", "app.trace").stderr

    refcl("record", "--driver", WRONG_DRIVER, "-o", "app.trace", "--", *APPLICATION, "pipeline", CRASH="wave")
    (finding,) = compare(status_without_errors=2)
    assert (finding["command"], finding["kind"]) == (4, "not-judged")
    assert "never finished" in finding["message"]
    assert run(extract(4), OCL_ICD_VENDORS=WRONG_DRIVER, CRASH="wave").returncode == -9


@pytest.mark.parametrize(("end", "status", "words"), [("exit 3", 3, "status 3"), ("kill -KILL $$", -9, "SIGKILL")])
def test_an_application_that_fails_gets_no_all_clear(end, status, words):
    script = f'"$@" kernel "out[i] = 1;"; {end}'
    result = refcl("compare", "--report", "page.html", "--", "sh", "-c", script, "sh", *APPLICATION)
    assert result.returncode == status
    for report in result.stderr.splitlines()[-1], Path("page.html").read_text():
        assert words in report
        assert "found no fault" not in report


def test_suggested_commands_can_be_pasted():
    words = "--driver", WRONG_DRIVER, "-o", "a b.trace", "--", *APPLICATION, "pipeline"
    assert "refcl compare 'a b.trace'\n" in refcl("record", *words, SKIP_GROUP="add").stderr
    assert "refcl extract 'a b.trace' " in refcl("compare", "a b.trace").stderr
    assert "cd 'c d' && " in refcl("extract", "a b.trace", "0", "-o", "c d").stderr


def test_processes_share_a_trace():
    script = '"$@" pipeline & "$@" buffers; wait'
    assert refcl("record", "-o", "app.trace", "--", "sh", "-c", script, "sh", *APPLICATION).returncode == 0
    assert "15 same" in refcl("compare", "app.trace").stderr


def test_a_binary_is_traced_to_its_source_or_said_to_be_foreign():
    record("from_a_binary", "kept.bin")
    assert compare() == []
    record("from_a_binary", "kept.bin")
    assert compare() == []

    # A driver whose binaries are not refcl's: it builds what it has been given as source.
    Path("kept.bin").write_text("kernel void k(global int* out) { out[0] = 1; }")
    record("from_a_binary", "kept.bin", TEXT_BINARIES=1)
    (finding,) = compare(status_without_errors=2)
    assert finding["kind"] == "not-judged"
    assert "another driver's binary" in finding["message"]
    assert "another driver's binary" in refcl("replay", "app.trace").stderr
    assert_refused(refcl("extract", "app.trace", "0", "-o", "out"), "another driver's binary")


def test_program_scope_variables_carry_over_and_are_not_held_against_the_driver():
    record("with_a_variable")
    assert compare() == []
    assert_refused(refcl("extract", "app.trace", "1", "-o", "out"), "variables")


def test_repeating_a_command_adds_little():
    record("repeats", "2", trace="few.trace")
    record("repeats", "102", trace="many.trace")
    few, many = Path("few.trace").stat().st_size, Path("many.trace").stat().st_size
    assert few > 1 << 19
    assert (many - few) / 100 < 1000


def peak_mebibytes(*words):
    process = subprocess.Popen([REFCL, *words], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss / 1024


def test_memory_does_not_grow_with_the_trace():
    peaks = []
    for times in "4", "44":
        recording = peak_mebibytes("record", "-o", "app.trace", "--", *APPLICATION, "streams", times, "1")
        peaks.append((recording, peak_mebibytes("compare", "app.trace")))
    assert Path("app.trace").stat().st_size > 80 << 20
    for short, long in zip(*peaks, strict=True):
        assert long < short + 20


def test_the_recording_kit_is_small_and_works_alone():
    for name in RECORDING_KIT:
        Path("kit", name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(BUILD / name, Path("kit", name))
        assert not re.search("LLVM|tbb|sleef|zstd", run("ldd", Path("kit", name)).stdout)
    run("strip", *(Path("kit", name) for name in RECORDING_KIT))
    assert sum(Path("kit", name).stat().st_size for name in RECORDING_KIT) < 10e6
    driver = ["--driver", WRONG_DRIVER]
    assert run("kit/bin/refcl", "record", *driver, "-o", "app.trace", "--", *APPLICATION, "pipeline").returncode == 0
    for words in ["replay", "--strict", "app.trace"], ["profile"], ["conform", "--shard", "1/100"]:
        assert run("kit/bin/refcl", *words, *driver).returncode == 0
    assert_refused(run("kit/bin/refcl", "compare", "app.trace"), "take the trace")


def test_bad_traces_are_refused_and_cut_ones_are_read():
    record("pipeline")
    whole = Path("app.trace").read_bytes()
    middle = len(whole) // 2
    for content, words in [
        (b"", "not a refcl trace"),
        (b"#!/bin/sh\n" * 9, "not a refcl trace"),
        (whole[:12] + b"\x09" + whole[13:], "version 9"),
        (whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :], "damaged at byte"),
    ]:
        Path("bad.trace").write_bytes(content)
        for command in ["compare", "bad.trace"], ["replay", "bad.trace"], ["extract", "bad.trace", "0", "-o", "out"]:
            assert_refused(refcl(*command), "bad.trace", words)
    assert not Path("out").exists()

    Path("cut.trace").write_bytes(whole[:-1000])
    result = refcl("compare", "cut.trace")
    assert result.returncode == 2
    assert "cut short" in result.stderr
    assert re.search(r": [34] same", result.stderr)


@pytest.mark.parametrize("report", ["report.jsonl", "report.html"])
def test_a_refused_trace_neither_makes_a_report_nor_costs_one(report):
    record("enqueues_nothing", trace="empty.trace")
    Path("text.trace").write_text("no trace")
    # Sound frames, whose last finishes a command again.
    record("kernel", "out[i] = 1;")
    whole = Path("app.trace").read_bytes()
    Path("late.trace").write_bytes(whole + frames(whole)[-2])
    for earlier in None, "an earlier report":
        if earlier:
            Path(report).write_text(earlier)
        for subject in ["missing.trace"], ["text.trace"], ["empty.trace"], ["late.trace"], ["--", "true"]:
            result = refcl("compare", "--report", report, *subject)
            # What comes before the damage is judged, and has its line of totals.
            assert (result.returncode, len(result.stderr.splitlines())) == (2, 2 if subject == ["late.trace"] else 1)
            assert (Path(report).read_text() if Path(report).exists() else None) == earlier, subject


def test_wrong_usage_says_what_to_do_and_loses_nothing():
    record("pipeline")
    whole = Path("app.trace").read_bytes()
    Path("notes.txt").write_text("mine")
    assert_refused(refcl("record", "--", "true"), "-o")
    assert_refused(refcl("record", "-o", "notes.txt", "--", "true"), "not a trace")
    assert_refused(refcl("record", "-o", "new.trace", "--", "true"), "without creating an OpenCL context")
    assert refcl("record", "-o", "app.trace", "--", "./missing").returncode == 127
    assert_refused(refcl("compare"), "refcl compare TRACE")
    assert_refused(refcl("compare", "missing.trace"), "No such file", "refcl record")
    assert_refused(refcl("compare", "--driver", "refcl", "app.trace"), "-- APP")
    assert_refused(refcl("compare", "--report", "app.trace", "app.trace"), "would replace")
    assert_refused(refcl("compare", "--report", "./next.trace", "-o", "next.trace", "--", "true"), "would replace")
    assert_refused(refcl("compare", "--report", "findings.sarif.json", "app.trace"), "SARIF")
    for command in ["replay", "app.trace"], ["profile"]:
        assert_refused(refcl(*command, "--index", "1"), "has 1 device,")
    assert_refused(refcl("compare", "--absolute", "-1", "app.trace"), "--absolute")
    assert_refused(refcl("compare", "--", "true"), "without creating an OpenCL context")
    assert_refused(refcl("extract", "app.trace", "6", "-o", "out"), "0 to 5")
    assert (Path("notes.txt").read_text(), Path("app.trace").read_bytes()) == ("mine", whole)


def test_extract_writes_nothing_outside_its_folder():
    record("repeats", "1")
    Path("mine").write_text("mine")
    Path("out").mkdir()
    for name in "command.c", "before1.bin":
        Path("out", name).symlink_to("../mine")
    assert run(extract(0)).returncode == 0
    assert Path("mine").read_text() == "mine"
