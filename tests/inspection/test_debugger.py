"""Real gdb on real kernels."""

import re
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

SUM = """\
typedef struct { int offset; float2 scale; } Plan;
constant int kWeights[3] = {5, 6, 7};
constant int kLimit = 99;

int weigh(int value, int index) {
  int weighted = value * kWeights[index % 3];
  return weighted;
}

kernel void sum(global int* data, local int* spare, Plan plan) {
  local int tile[4];
  int id = get_local_id(0);
  float4 colour = (float4)(id, 2, 3, 4);
  int own[2] = {id, -id};
  tile[id] = weigh(data[get_global_id(0)], id);
  spare[id] = id + 10;
  for (int step = 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < step)
      tile[id] += tile[id + step];
  }
  data[get_global_id(0) + plan.offset] = tile[id] + own[0] + own[1] + colour.w - 4;
}
"""
RUN_SUM = """
def run_sum(program, offset=0):
    plan = np.array([(offset, 0, 1.5, 2.5)], "i4,i4,f4,f4")[0]
    print("result", launch(program.sum, 8, 4, cl.LocalMemory(16), plan))
"""
RESULT = "result [35, 21, 14, 15, 127, 65, 42, 35]"


def sum_application(project, code="run_sum(build(SOURCE))", source=SUM):
    return project.application(RUN_SUM + code, SOURCE=source)


def debug(project, application, commands, launcher=("refcl", "run", "--debug", "--"), raw=False):
    """Returns what each command has printed, or all of that joined where a command occurs twice."""
    words = [word for command in commands for word in ("-ex", "echo @@\\n", "-ex", command)]
    output = project.run(*launcher, "gdb", "-batch", "-nx", *words, "-ex", "echo", "--args", *application)
    assert "Python Exception" not in output, output
    answers = {}
    for command, answer in zip(commands, output.split("@@\n")[1:], strict=True):
        answers[command] = answers.get(command, "") + (answer if raw else re.sub(r"^\$\d+ = (.*)\n", r"\1", answer))
    return answers


def lines_shown(text):
    return [int(number) for number in re.findall(r"^(\d+)\t", text, re.MULTILINE)]


def frames(backtrace):
    return re.findall(r"^#\d+ +(?:0x\w+ in )?(\w+) \(.*\) at .*\.cl:(\d+)$", backtrace, re.MULTILINE)


VARIABLES = {
    "print id": "1",
    "whatis id": "type = int\n",
    "print colour": "{1, 2, 3, 4}",
    "whatis colour": "type = float4\n",
    "print colour.zw": "{3, 4}",
    "print own": "{1, -1}",
    "print tile": "{20, 30, 42, 35}",
    "print *spare@4": "{10, 11, 12, 13}",
    "print data[5]": "5",
    "print plan": "{offset = 0, scale = {1.5, 2.5}}",
    "print kWeights": "{5, 6, 7}",
    "print step": "2",
    "print __work_item": "{global_id = {5, 0, 0}, local_id = {1, 0, 0}, group_id = {1, 0, 0}}",
}


@pytest.mark.parametrize("checks", [[], ["--check", "all"]], ids=["plain", "checked"])
def test_one_work_item_is_stepped_across_barriers_and_shows_its_own_variables(project, checks):
    project.write("sum.cl", SUM)
    commands = ["tbreak sum.cl:18 if get_global_id(0) == 5", "run", "n", "print tile[0]", "set var id = id"]
    commands += [
        "print id",
        *["next"] * 3,
        "tbreak 22 if get_global_id(0) == 5",
        "cont",
        "print get_global_id(0)",
        "continue",
    ]
    launcher = ["refcl", "run", "--debug", *checks, "--"]
    answers = debug(project, sum_application(project), commands, launcher)
    assert lines_shown(answers["run"] + answers["n"]) == [18, 19]
    assert answers["print tile[0]"] == "62"
    assert lines_shown(answers["next"]) == [20, 21, 17]
    assert lines_shown(answers["cont"]) == [22]
    assert answers["print get_global_id(0)"] == "5"
    assert RESULT in answers["continue"]

    commands = ["tbreak sum.cl:19 if get_global_id(0) == 4", "run", "tbreak 19 if id == 1", "set var tile[0] = -22"]
    answers = debug(project, sum_application(project), [*commands, "continue", *VARIABLES], launcher)
    assert {command: answers[command] for command in VARIABLES} == VARIABLES


def test_a_string_is_listed_and_its_functions_are_frames(project):
    commands = ["break sum", "run", "list 5,7", "print kLimit", "delete", "tbreak 15 if id == 2", "continue", "step"]
    commands += ["backtrace", "set var value = 100", "finish", "cont"]
    answers = debug(project, sum_application(project), commands)
    assert "plan=...) at" in answers["run"]
    assert lines_shown(answers["run"]) == [12]
    assert "6\t  int weighted = value * kWeights[index % 3];" in answers["list 5,7"]
    assert answers["print kLimit"] == "99"
    assert "weigh (value=2, index=2)" in answers["step"]
    assert frames(answers["backtrace"]) == [("weigh", "6"), ("sum", "15")]
    assert re.search(r"Value returned is \$\d+ = 700", answers["finish"])
    assert "result [721, 21, 700, 15," in answers["cont"]


def test_the_build_option_is_enough_without_the_command_or_the_script(project):
    application = sum_application(project, "run_sum(build(SOURCE, '-g'))", '#line 1 "named.cl"\n' + SUM)
    commands = ["set breakpoint pending on", "break named.cl:7 if __work_item.global_id[0] == 6", "run", "info locals"]
    answers = debug(project, application, [*commands, "continue"], launcher=[])
    assert "7\t  return weighted;" in answers["run"]
    assert "weighted = 42" in answers["info locals"]
    assert RESULT in answers["continue"]


def test_without_either_there_is_no_stop(project):
    answers = debug(project, sum_application(project), ["break weigh", "run"], ["refcl", "run", "--"])
    assert RESULT in answers["run"]


def test_a_program_from_both_caches_can_be_debugged(project):
    del project.environment["PYOPENCL_NO_CACHE"]
    project.write("inc/weights.h", "\n".join(SUM.splitlines()[:8]))
    source = '#include "weights.h"\n' + "\n".join(SUM.splitlines()[9:]).replace("10", "TEN")
    application = sum_application(project, "run_sum(build(SOURCE, '-I inc -D TEN=10'))", source)
    assert RESULT in project.run("refcl", "run", "--", *application)
    for _ in range(2):
        answers = debug(project, application, ["break weights.h:7 if index == 3", "run", "print weighted"])
        assert answers["print weighted"] == "15"


LINK = """
program = cl.link_program(context, [cl.Program(context, text).compile(OPTIONS) for text in (MAIN, HELPER)])
if FROM_BINARY: program = cl.Program(context, context.devices, program.binaries).build("-g")
launch(program.twice)
"""


@pytest.mark.parametrize("has_variables", [True, False])
def test_linked_programs_have_their_own_sources(project, has_variables):
    application = project.application(
        LINK,
        MAIN="int add(int a, int b);\nkernel void twice(global int* data) {\n  data[0] = add(data[1], 1);\n}",
        HELPER="int add(int a, int b) {\n  return a + b;\n}",
        OPTIONS="-g" if has_variables else "",
        FROM_BINARY=not has_variables,
    )
    commands = ["break add if get_global_id(0) == 2", "run", "backtrace", "up"]
    answers = debug(project, application, commands, ["refcl", "run", "--"])
    assert "2\t  return a + b;" in answers["run"]
    assert ("a=1, b=1" in answers["run"]) == has_variables
    assert frames(answers["backtrace"]) == [("add", "2"), ("twice", "3")]
    assert "3\t  data[0] = add(data[1], 1);" in answers["up"]


def test_images_and_program_variables_of_programs_that_come_and_go(project):
    source = """\
global long total = 40;
float4 fetch(read_only image2d_t image, int2 at) {
  float4 pixel = read_imagef(image, at);
  return pixel;
}
kernel void look(global int* data, read_only image2d_t image) {
  total += N;
  data[0] = fetch(image, (int2)(1, 0)).y;
}"""
    code = """
    image = cl.image_from_array(context, np.arange(16, dtype=np.float32).reshape(2, 2, 4), 4)
    for n in 1, 2: launch(build(SOURCE, f"-cl-std=CL3.0 -D N={n}").look, 1, None, image)
    """
    commands = ["break fetch", "run", "next", "print pixel", "print total", "continue", "p total", "print at"]
    answers = debug(project, project.application(code, SOURCE=source), commands)
    assert [answers[command] for command in commands[3:5] + commands[6:]] == ["{4, 5, 6, 7}", "41", "42", "{1, 0}"]


@pytest.mark.parametrize("checks", [[], ["--check", "all"]], ids=["plain", "checked"])
def test_a_called_kernel_is_a_frame_and_a_function_keeps_its_own_types(project, checks):
    source = """\
kernel void inner(global int* data) {
  data[get_global_id(0)] += 1;
}
kernel void outer(global int* data) {
  typedef struct { int count; enum { kOff, kOn } state; } Own;
  Own own = {3, kOn};
  barrier(CLK_GLOBAL_MEM_FENCE);
  inner(data);
}"""
    application = project.application("launch(build(SOURCE).outer)", SOURCE=source)
    commands = ["break inner", "run", "backtrace", "up", "print own"]
    answers = debug(project, application, commands, ["refcl", "run", "--debug", *checks, "--"])
    assert frames(answers["backtrace"]) == [("inner", "2"), ("outer", "8")]
    assert "0x0000000000000000" not in answers["backtrace"]
    assert answers["print own"] == "{count = 3, state = kOn}"


def test_a_finding_stops_once_in_the_frame_of_its_work_item(project):
    application = sum_application(project, "run_sum(build(SOURCE), offset=2)")
    commands = ["run", "print id", "print plan.offset", "print colour.x", "continue"]
    answers = debug(project, application, commands, ["refcl", "run", "--debug", "--check", "out-of-bounds", "--"])
    assert "out-of-bounds" in answers["run"]
    assert "in the work-item with global id {6, 0, 0}" in answers["run"]
    assert frames(answers["run"]) == [("sum", "22")]
    assert [answers[command] for command in commands[1:4]] == ["2", "2", "2"]
    assert "exited normally" in answers["continue"]


def test_the_build_option_stops_at_a_finding_under_refcl_check_too(project):
    application = sum_application(project, "run_sum(build(SOURCE, '-g'), offset=2)")
    launcher = ["refcl", "check", "--check", "out-of-bounds", "--threads", "1", "--dump", "dumps", "--"]
    commands = ["-ex", "run", "-ex", "print id", "-ex", "continue"]
    output = project.run(*launcher, "gdb", "-batch", "-nx", *commands, "--args", *application, status=66)
    assert frames(output) == [("sum", "22")]
    assert "$1 = 2" in output


def test_a_race_stops_in_a_helper_and_a_suppressed_finding_does_not(project):
    source = "void put(global int* p, int value) {\n  *p = value;\n}\n"
    source += "kernel void race(global int* data) {\n  put(data, get_global_id(0));\n}"
    application = project.application("launch(build(SOURCE).race)", SOURCE=source)
    launcher = ["refcl", "run", "--debug", "--check", "data-race"]
    answers = debug(project, application, ["run", "print value", "backtrace"], [*launcher, "--"])
    assert answers["print value"] == "1"
    assert frames(answers["backtrace"]) == [("put", "2"), ("race", "5")]
    project.write("known.supp", "data-race\n")
    answers = debug(project, application, ["run"], [*launcher, "--suppressions", "known.supp", "--"])
    assert "exited normally" in answers["run"]


def test_a_crash_stops_at_its_line(project):
    application = sum_application(project, "run_sum(build(SOURCE.replace('+ plan.offset', '+ (1L << 40)')))")
    answers = debug(project, application, ["run", "backtrace"])
    assert "SIGSEGV" in answers["run"]
    assert frames(answers["backtrace"]) == [("sum", "22")]


@pytest.mark.parametrize("schedule", ["fast", "random:1"])
def test_large_private_arrays_and_large_groups_fit_their_stacks(project, schedule):
    source = """
    kernel void large(global int* data) {
      int own[N];
      for (int i = 0; i < N; ++i) own[i] = data[get_global_id(0)] + i;
      WAIT;
      data[get_global_id(0)] = own[0] + own[N - 1] - N + 1;
    }"""
    code = """
    for options, size in ("-D N=500000 -D WAIT=", 2), ("-D N=500000 -D WAIT=barrier(1)", 2), ("-D N=1 -D WAIT=barrier(1)", 1024):
        assert launch(build(SOURCE, options).large, 2 * size, size) == list(range(0, 4 * size, 2))
    """  # noqa: E501
    options = ["--debug", "--threads", "2", "--schedule", schedule]
    assert project.run("refcl", "run", *options, "--", *project.application(code, SOURCE=source)) == ""


def test_the_guide_shows_its_kernel_and_what_gdb_really_prints(project):
    guide = (ROOT / "docs/guides/debugging.md").read_text()
    example = shutil.copytree(ROOT / "examples/debugging", project.folder / "examples/debugging")
    kernel = (example / "sums.cl").read_text().partition("\n")[2]
    assert f"```c\n{kernel}```" in guide
    steps = re.findall(r"^\(gdb\) (.*)\n((?:(?!\(gdb\)|```).*\n)*)", guide, re.MULTILINE)
    assert len(steps) > 10
    answers = debug(project, [sys.executable, example / "sums.py"], [command for command, _ in steps], raw=True)
    for command, shown in steps:
        assert shown in re.sub(r"0x[0-9a-f]+", "0x...", answers[command]).replace(f"{example}/", ""), command
