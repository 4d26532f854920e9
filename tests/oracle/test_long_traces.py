"""The ways in which `refcl compare` saves work change no verdict, and the options that choose and show the work."""

import html
import os
import pty
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from oracle_command import REFCL, compare, record, refcl, verdicts

UNDEFINED = "application-undefined"
CHAOS = """
    float x = a[i] / 3.1f;
    for (int step = 0; step < (i % 97 == 5 ? 2000 : 0); ++step) x = 3.9f * x - 3.9f * x * x;
    out[i] = {};"""


@pytest.mark.parametrize("start", ["filled", "blank"])
def test_launches_on_parts_of_a_large_buffer_are_the_same(start):
    record("slices", start)
    assert compare() == []


def test_a_launch_adds_about_what_it_changes_to_the_trace():
    record("slices", "blank")
    assert Path("app.trace").stat().st_size < 9 * (64 << 10)


@pytest.mark.parametrize("byte", [5 * 65536 + 3, (16 << 20) - 1], ids=["in a slice", "in none"])
def test_one_wrong_bit_in_a_large_buffer_is_found(byte):
    record("slices", FLIP=f"slice:{8 * byte + 6}")
    findings = compare()
    assert verdicts(findings) == dict.fromkeys(range(8), "driver-differs")
    assert {finding["differences"][0]["first"]["index"] for finding in findings} == {byte // 4}


@pytest.mark.parametrize("jobs", ["1", "3"])
def test_one_wrong_launch_among_right_ones_on_a_large_buffer_is_found(jobs):
    record("slices", REPLACE="= z + 1=>= z + 1 + (z == 6 && get_global_id(0) == 9)")
    assert verdicts(compare("--jobs", jobs)) == {6: "driver-differs"}


def test_differences_in_a_part_of_a_large_buffer_are_told_of_all_of_it():
    record("waves", PRELUDE="#define sin(x) nextafter(sin(x), get_global_id(0) >= 5 && z != 1 ? 2.0f : sin(x))")
    findings = compare()
    assert verdicts(findings) == dict.fromkeys([0, 2, 3], "allowed-difference")
    for finding in findings:
        (difference,) = finding["differences"]
        assert (difference["elements"], difference["count"]) == (4 << 20, 16384 - 5)
        assert difference["first"]["index"] == (finding["command"] + 2) * 16384 + 5


@pytest.mark.parametrize("element", [4 * 16384 + 9, 100 * 16384], ids=["in a slice", "in none"])
def test_allowed_differences_in_a_large_buffer_hide_no_wrong_one(element):
    record("waves", PRELUDE="#define sin(x) nextafter(sin(x), 2.0f)", FLIP=f"wave:{32 * element + 25}")
    findings = compare()
    assert verdicts(findings) == dict.fromkeys(range(4), "driver-differs")
    assert {finding["differences"][0]["first"]["index"] for finding in findings} == {element}


def test_a_launch_that_the_driver_leaves_out_is_found():
    record("slices", REPLACE="volume[z=>if (z != 6) volume[z")
    assert verdicts(compare()) == {6: "driver-differs"}


@pytest.mark.parametrize(("mistake", "command", "kind"), [("race", 5, "data-race"), ("unwritten", 8, "uninitialized")])
def test_a_bug_with_the_same_results_on_a_large_buffer_is_found(mistake, command, kind):
    record("slices", "blank" if mistake == "unwritten" else "filled", mistake)
    findings = compare()
    assert verdicts(findings) == {command: UNDEFINED}
    assert findings[0]["findings"][0]["kind"] == kind


def test_memory_that_the_host_can_change_is_read_again_before_a_launch():
    record("changes_its_memory_between_launches")
    assert compare() == []


@pytest.mark.parametrize(
    ("result", "local"),
    [("x", "16"), ("x", ""), ("x + 0 * get_local_id(0)", "16")],
    ids=["items", "any size", "groups"],
)
def test_experiments_on_a_few_work_items_neither_blame_chaos_nor_miss_a_fault(result, local):
    kernel = ("kernel", CHAOS.format(result), "float", "", local)
    record(*kernel, PRELUDE="#pragma OPENCL FP_CONTRACT OFF")
    assert verdicts(compare()) == {0: "allowed-difference"}
    record(*kernel, REPLACE="a[i] / 3.1f=>a[i] * (i % 97 == 5 ? 1 / 3.1f : 0) + (i % 97 == 5 ? 0 : a[i] / 3.1f)")
    assert "driver-differs" not in refcl("compare", "app.trace").stderr
    record(*kernel, PRELUDE="#pragma OPENCL FP_CONTRACT OFF", FLIP=f"k:{32 * 1000 + 20}")
    (difference,) = compare()[0]["differences"]
    assert (difference["unexplained"], difference["not_judged"], difference["first"]["index"]) == (1, 0, 1000)


UNFUSED = "#pragma OPENCL FP_CONTRACT OFF"
VARIED = {
    "loops that part": (
        "float x = b[i]; for (int n = 0; n < i % 9; ++n) x = x * 0.7f + a[i]; out[i] = x;",
        "",
        UNFUSED,
    ),
    "relaxed": ("out[i] = a[i] * b[i] + a[i] / b[i] - (i % 3 ? b[i] * 3.3f : 0);", "-cl-fast-relaxed-math", UNFUSED),
    "doubles": ("double p = a[i] / 3.0; out[i] = p * p + b[i] / 7.0;", "", UNFUSED),
    "functions": (
        "out[i] = i % 5 ? sin(a[i]) * b[i] : native_log(a[i] - 1);",
        "",
        "#define sin(x) (sin(x) * 1.0000002f)",
    ),
    "a barrier": (
        "local float t[16]; t[i % 16] = a[i] * b[i] + 1; barrier(CLK_LOCAL_MEM_FENCE);"
        " out[i] = t[15 - i % 16] * a[i] - 2;",
        "",
        UNFUSED,
    ),
    "a loop that errors prolong": (
        "float x = a[i]; while (sqrt(x) > sqrt(a[i] + n[0]) * 1.00001f) {} out[i] = x * b[i] + 1;",
        "",
        UNFUSED,
    ),
}


@pytest.mark.parametrize("kernel", VARIED)
def test_experiments_in_vector_code_find_what_those_in_scalar_code_do(kernel):
    body, options, prelude = VARIED[kernel]
    for faults, verdict in ({}, "allowed-difference"), ({"FLIP": f"k:{32 * 1001 + 29}"}, "driver-differs"):
        record("kernel", body, "double" if kernel == "doubles" else "float", options, PRELUDE=prelude, **faults)
        scalar = compare(_REFCL_LANES=1)
        assert verdicts(scalar) == {0: verdict}
        assert compare(_REFCL_LANES=3) == compare(_REFCL_LANES=8) == scalar


def test_a_launch_that_is_repeated_shares_a_verdict_only_if_its_results_repeat_too():
    record("takes_turns", "8", REPLACE="+= 2=>+= 1")
    assert verdicts(compare()) == dict.fromkeys(range(0, 8, 2), "driver-differs")
    record("sets_again", REPLACE="/* strays */=>global static int calls; data[0] += ++calls == 3;")
    assert verdicts(compare()) == {5: "driver-differs"}


SCENES = {
    "a fault": (["pipeline"], {"SKIP_GROUP": "add"}, {3: "driver-differs"}),
    "a race between commands": (["two_queues", "none"], {}, {1: UNDEFINED}),
    "bytes that a launch left blank": (["slices", "blank", "unwritten"], {}, {8: UNDEFINED}),
    "bytes that become blank again": (["copies_blank_bytes"], {}, {3: UNDEFINED}),
    "blank bytes that come by way of other buffers": (["hands_on_blank_bytes"], {}, {4: UNDEFINED}),
    "a program's variable": (["with_a_variable"], {}, {}),
}


@pytest.mark.parametrize("scene", SCENES)
def test_jobs_and_shards_give_the_verdicts_of_one_job(scene):
    application, faults, expected = SCENES[scene]
    record(*application, **faults)
    whole = compare("--jobs", "1")
    assert verdicts(whole) == expected
    assert compare("--jobs", "8") == whole
    assert [finding for shard in range(1, 6) for finding in compare("--shard", f"{shard}/5")] == whole
    assert [finding for command in expected for finding in compare("--only", str(command))] == whole


def test_a_command_that_runs_out_of_memory_costs_no_other_its_verdict():
    record("needs_too_much_in_between", REPLACE="1 << 25=>64", FLIP="slow:3")
    expected = {command: ("not-judged", "driver-differs")[command % 2] for command in range(12)}
    assert verdicts(compare("--jobs", "1")) == verdicts(compare("--jobs", "8")) == expected


@pytest.mark.parametrize("jobs", ["1", "4"])
def test_results_that_depend_on_the_order_of_atomics_do_not_depend_on_threads(jobs):
    record("draws_tickets", "4", REFCL_THREADS=1)
    assert compare("--jobs", jobs) == []


def test_a_group_may_still_wait_for_a_later_one():
    record("waits_for_a_later_group", REPLACE="get_group_id(0) == 1=>true")
    assert compare() == []


def test_shards_take_each_command_once():
    record("takes_turns", "30", FLIP="up:0")
    shards = [verdicts(compare("--shard", f"{shard}/3")) for shard in (1, 2, 3)]
    assert [list(shard) for shard in shards] == [list(range(first, first + 10, 2)) for first in (0, 10, 20)]


@pytest.mark.parametrize(
    ("only", "commands"),
    [(["add"], [3]), (["*[nv]*"], [2, 4]), (["3:5"], [3, 4]), ([":3"], [2]), (["4:"], [4]), (["2", "wave"], [2, 4])],
)
def test_only_takes_kernels_and_commands(only, commands):
    record("pipeline", PRELUDE="#define get_global_id(d) (get_global_id(d) / 2)\n#define sin cos")
    options = [word for one in only for word in ("--only", one)]
    assert list(verdicts(compare(*options))) == commands
    replayed = refcl("replay", *options, "app.trace").stderr
    assert [index for index in range(6) if f"command {index}, " in replayed] == commands


def test_a_part_of_a_trace_is_no_all_clear():
    record("pipeline", SKIP_GROUP="add")
    result = refcl("compare", "--only", "count", "app.trace")
    assert result.returncode == 0
    assert "only 1 of the trace's 6 commands was chosen" in result.stderr
    assert "found no fault" not in result.stderr


def test_only_starts_from_the_variables_that_earlier_launches_left():
    record("with_a_variable")
    assert compare("--only", "2") == []
    assert refcl("replay", "--strict", "--only", "2", "app.trace").returncode == 0


@pytest.mark.parametrize("command", ["compare", "replay"])
def test_only_refuses_what_names_nothing(command):
    record("pipeline")
    nothing = [(only, f"{only.split(',')[-1]} names no command") for only in ("blur", "6:", "add,wavy")]
    for only, reason in *nothing, ("3:3", "A:B"), ("", "needs"):
        result = refcl(command, "--only", only, "app.trace")
        assert (result.returncode, reason in result.stderr) == (2, True), result.stderr


def outcomes_in(path):
    return {case.get("name"): [child.tag for child in case] for case in ElementTree.parse(path).iter("testcase")}


def test_junit_has_a_test_for_each_kernel():
    record("pipeline", SKIP_GROUP="add")
    assert refcl("compare", "--junit", "results.xml", "app.trace").returncode == 66
    passed = ["clEnqueueWriteBuffer", "clEnqueueReadBuffer", "kernel 'count'", "kernel 'wave'"]
    assert outcomes_in("results.xml") == {"kernel 'add'": ["failure"]} | {name: [] for name in passed}
    assert "command 3" in next(ElementTree.parse("results.xml").iter("failure")).get("message")


def test_the_applications_text_stays_text_in_junit():
    markup = '</failure><x a="&amp;">]]>'
    record("kernel", f"out[i] = a[i + 1]; // {markup}\x1b[2J\ufffe")
    assert refcl("compare", "--junit", "results.xml", "app.trace").returncode == 66
    (failure,) = ElementTree.parse("results.xml").iter("failure")
    assert markup in failure.text
    assert len(failure) == 0


def test_junit_does_not_pass_a_trace_that_is_cut_short():
    record("pipeline")
    Path("cut.trace").write_bytes(Path("app.trace").read_bytes()[:-1])
    assert refcl("compare", "--junit", "results.xml", "cut.trace").returncode == 2
    assert outcomes_in("results.xml")["the whole trace"] == ["error"]
    assert refcl("compare", "--junit", "app.trace", "app.trace").returncode == 2


@pytest.mark.parametrize("command", ["compare", "replay"])
def test_a_terminal_gets_a_bar_that_is_erased_before_each_message(command):
    record("pipeline", SKIP_GROUP="add")
    assert "\r" not in refcl(command, "app.trace").stderr
    ours, theirs = pty.openpty()
    subprocess.run([REFCL, command, "app.trace"], stderr=theirs, env=os.environ | {"TERM": "xterm"}, check=False)
    os.write(theirs, b"END")
    shown = b""
    while not shown.endswith(b"END"):
        shown += os.read(ours, 1 << 16)
    assert b" 0 of 6 commands" in shown
    lines = [line.rpartition(b"\r")[2].removeprefix(b"\x1b[K") for line in shown.split(b"\r\n")]
    assert all(line.startswith((b"refcl: ", b"  ")) for line in lines[:-1])
    assert lines[-1] == b"END"


def test_time_lists_each_kernel_with_its_launches():
    record("takes_turns", "5")
    result = refcl("replay", "--time", "app.trace")
    assert result.returncode == 0
    rows = {row[-1]: [float(number) for number in row[:-1]] for row in map(str.split, result.stdout.splitlines()[1:])}
    assert {name: row[0] for name, row in rows.items()} == {"up": 3, "down": 2, "(all)": 5}
    assert rows["(all)"][1] == pytest.approx(rows["up"][1] + rows["down"][1], abs=0.002)
    assert all(total >= longest >= median >= 0 for _, total, median, longest in rows.values())
    assert refcl("replay", "app.trace").stdout == ""


CPP_NAME = "ns::K<int*, 3>"


def test_a_name_from_cpp_is_shown_and_chosen_as_the_programmer_wrote_it():
    record("named_by_cpp", REPLACE="= 1=>= 2")
    for only in CPP_NAME, "ns::K<*", "_ZTSN2ns*", f"0,{CPP_NAME},0:":
        assert (
            refcl("compare", "--only", only, "--report", "page.html", "--junit", "r.xml", "app.trace").returncode == 66
        )
    assert outcomes_in("r.xml") == {f"kernel '{CPP_NAME}'": ["failure"]}
    assert "_ZTS" not in Path("r.xml").read_text()
    assert f"<td>kernel '{CPP_NAME}'" in html.unescape(Path("page.html").read_text())
    assert refcl("replay", "--time", "app.trace").stdout.splitlines()[1].endswith(CPP_NAME)


def test_a_suppression_names_such_a_kernel_as_it_does_for_check():
    record("named_by_cpp", "out[0] = 1 / (1 + get_global_id(0) / 9); out[1] = out[0];")
    Path("known.txt").write_text("data-race kernel=ns::K*\n")
    assert refcl("compare", "app.trace").returncode == 66
    assert refcl("compare", "app.trace", REFCL_SUPPRESSIONS="known.txt").returncode == 0
