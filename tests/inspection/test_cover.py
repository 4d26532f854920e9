"""`refcl cover`, and what the real `genhtml` makes of its file."""

import re
from collections import defaultdict
from pathlib import Path

import pytest

# A comment gives the line's count, and then that of each way out of its branches.
MARKED = """\
int clip(int value) {                            // 1
  if (value > 1000000)                           // 1 0 1
    return 1000000;                              // 0
  return value < 2 ? 7 : 8;                      // 1 1 1
}

int unused(int value) {                          // 0
  return value ? value * 2 : -value;             // 0 - -
}

kernel void walk(global int* data) {             // 1
  local int tile[4];
  int id = get_local_id(0);                      // 1
  for (int i = 0; i < 3; ++i) {                  // 1 1 1
    int twice = 2 * i;                           // 1
    tile[id] = twice;                            // 1
    barrier(CLK_LOCAL_MEM_FENCE);                // 1
    if (twice == 100)                            // 1 0 1
      break;                                     // 0
    if (id == 3 && i == 1) {                     // 1 1 1 1 1
      continue;                                  // 1
    }
  }
  for (int i = 0; i < -id; ++i)                  // 1 0 1
    data[1] += i;                                // 0
  switch (id) {                                  // 1 1 0 1
    case 0:
      id = 50;                                   // 1
      break;                                     // 1
    case 9:
      return;                                    // 0
  }
  data[get_global_id(0)] = clip(id) + tile[0];   // 1
}

kernel void idle(global int* data) {             // 0
  data[0] = clip(data[1]);                       // 0
}
"""


def read_tracefile(path):
    """For each file and line, the counts as MARKED has them."""
    files = {}
    for record in path.read_text().split("end_of_record\n")[:-1]:
        lines = defaultdict(list, {int(line): [n] for line, n in re.findall(r"^DA:(\d+),(\d+)$", record, re.M)})
        for line, taken in re.findall(r"^BRDA:(\d+),\d+,\d+,(.+)$", record, re.M):
            lines[int(line)].append(taken)
        files[Path(re.search(r"^SF:(.*)$", record, re.M)[1])] = {line: " ".join(n) for line, n in lines.items()}
    return files


def marks_of(source):
    return {number: line.partition("// ")[2] for number, line in enumerate(source.splitlines(), 1) if "//" in line}


def cover(project, *words, status=0, **variables):
    output = project.run("refcl", "cover", "-o", "kernels.info", *words, status=status, **variables)
    return output, read_tracefile(project.folder / "kernels.info")


WALK = "assert launch(build(SOURCE).walk, 64, 4) == [12, 11, 12, 12] * 16"


@pytest.mark.parametrize(
    "variables",
    [{}, {"_REFCL_LANES": "2"}, {"_REFCL_LANES": "4"}, {"REFCL_DEBUG": "1"}, {"REFCL_CHECK": "out-of-bounds"}],
    ids=["quick", "scalar", "vector", "debugged", "checked"],
)
def test_each_form_of_code_gives_exactly_the_lines_and_branches_that_ran(project, variables):
    file = project.write("src/walk.cl", MARKED)
    assert cover(project, "--", *project.application(WALK, SOURCE=MARKED), **variables)[1] == {file: marks_of(MARKED)}
    assert {path.name for path in project.folder.iterdir()} == {"app.py", "kernels.info", "src"}


def test_genhtml_shows_a_string_and_agrees_with_the_table(project):
    output, files = cover(project, "--", *project.application(WALK, SOURCE=MARKED))
    (file,) = files
    assert file.read_text() == MARKED
    name = f"kernels.info.sources/{file.name}"
    assert [line.split() for line in output.splitlines()] == [
        ["refcl:", "coverage", "of", "2", "kernels"],
        ["kernel", "lines", "branches", "source"],
        ["walk", "17/21", "80%", "13/17", "76%", f"{name}:11"],
        ["idle", "0/6", "0%", "0/4", "0%", f"{name}:36,", "never", "launched"],
        ["total", "17/25", "68%", "13/19", "68%"],
    ]
    summary = project.run("genhtml", "--branch-coverage", "-o", "html", "kernels.info")
    assert re.findall(r"\((\d+ of \d+ \w+)\)", summary) == ["17 of 25 lines", "2 of 4 functions", "13 of 19 branches"]
    assert "WARNING" not in summary
    assert "int twice = 2 * i;" in next(project.folder.glob("html/**/walk-*.cl.gcov.html")).read_text()


CHOICE = """\
kernel void choose(global int* data, int which) {
  if (which == 0)
    data[0] = 1;
  if (which == 1)
    data[0] = 2;
  if (which == 2)
    data[0] = 3;
  if (which == 3)
    data[0] = 4;
}
"""


def test_processes_are_merged_however_they_end_and_wherever_their_program_came_from(project):
    del project.environment["PYOPENCL_NO_CACHE"]
    code = """
    import os, sys
    which = int(sys.argv[1])
    launch(build(SOURCE, "-D OTHER" if which == 2 else "").choose, 1, None, np.int32(which))
    if which == 1: os.kill(os.getpid(), 9)
    """
    run = " ".join(project.application(code, SOURCE=CHOICE))
    project.run("sh", "-c", f"{run} 3")
    for _ in range(2):
        _, files = cover(project, "--", "sh", "-c", f"{run} 0 & {run} 1; {run} 2; wait; exit 5", status=5)
        (lines,) = files.values()
        assert [lines[line] for line in (3, 5, 7, 9)] == ["1", "1", "1", "0"]
    _, files = cover(project, "--", "sh", "-c", f"{run} 3")
    (lines,) = files.values()
    assert [lines[line] for line in (3, 5, 7, 9)] == ["0", "0", "0", "1"]


def test_headers_and_linked_programs_are_files_of_their_own(project):
    header = "static int pick(int x) { // 1\n  if (x) // 1 1 1\n    return 5; // 1\n  return 6; // 1\n}\n"
    main = '#include "pick.h"\nint far(void);\nkernel void k(global int* p) { *p = pick(0) + far(); } // 1\n'
    helper = '#include "pick.h"\nint far(void) { return pick(1); } // 1\n'
    code = "launch(cl.link_program(context, [cl.Program(context, s).compile('-I inc') for s in (MAIN, HELPER)]).k, 1)"
    project.write("inc/pick.h", header)
    _, files = cover(project, "--dump", "dumps", "--", *project.application(code, MAIN=main, HELPER=helper))
    assert {file.read_text(): lines for file, lines in files.items()} == {
        s: marks_of(s) for s in (header, main, helper)
    }
    assert sorted(file.parent.name for file in files) == ["dumps", "dumps", "inc"]
    assert "(6 of 6 lines)" in project.run("genhtml", "-o", "html", "kernels.info")


def test_a_run_without_kernels_is_no_pass(project):
    output, files = cover(project, "--", "true", status=2)
    assert "nothing was covered" in output
    assert files == {}


def test_an_input_or_an_earlier_result_is_not_lost_by_a_slip(project):
    application = project.application("")
    assert "also an input" in project.run("refcl", "cover", "-o", "app.py", "--", *application, status=2)
    earlier = project.write("kernels.info", "earlier")
    project.run("refcl", "cover", "-o", "kernels.info", "--", "./missing", status=127)
    assert earlier.read_text() == "earlier"
