"""`refcl reduce` keeps the driver's fault, loses the rest, and never trades the fault for undefined behaviour."""

from pathlib import Path

import pytest
from oracle_command import WRONG_DRIVER, on_the_wrong_driver, record, refcl, run

BAD_ROTATE = {"PRELUDE": "#define rotate(x, by) ((x) << (by))"}
CLUTTER = """
#define STIR(x) ((x) * 2654435761u)  // a comment
#define LAST(value) out[i] = value
#ifdef NEVER_DEFINED
    this is no code
#else
    uint seed = as_uint(a[i]), other = as_uint(b[i]), table[4] = {1, 2, 3, 4};
#endif
    uint turned = 0;
    for (int step = 0; step < 3; ++step) {
      other = STIR(other) + table[other % 4];
      if (step == 1) {
        turned = rotate(seed, 9u);
      } else {
        table[step] ^= other;
      }
    }
    n[i] = other / 2;
    LAST(turned);"""


def reduce(*options, **faults):
    return refcl("reduce", "--driver", WRONG_DRIVER, *options, "app.trace", "0", "-o", "out", **faults)


def reduced(**faults):
    """Returns the kernel, after checking that its program is well defined, and fails on that driver alone."""
    result = reduce(**faults)
    assert result.returncode == 0, result.stderr
    assert run("clang-22", "out/command.c", "-lOpenCL", "-o", "command").returncode == 0
    assert on_the_wrong_driver("./command", **faults).returncode == 1
    checked = refcl("check", "--", "./command")
    assert checked.returncode == 0, checked.stderr
    assert "kernel 'k'" not in checked.stderr
    return Path("out/kernel.cl").read_text()


def test_only_the_fault_is_left():
    record("kernel", CLUTTER, "uint", **BAD_ROTATE)
    heading, *lines = reduced(**BAD_ROTATE).splitlines()
    assert "global size 1, local size 1" in heading
    assert len(lines) <= 6
    source = "\n".join(lines)
    assert "rotate(" in source
    assert not [word for word in ("#", "Pair", "table", "for", "if", "float* b", "int* n") if word in source]
    assert sorted(path.name for path in Path("out").iterdir()) == ["command.c", "kernel.cl"]


def test_a_helper_function_loses_its_unused_parameters():
    faults = {"PRELUDE": "#define clz(x) (clz(x) + (__func__[0] == 'h'))"}
    body = """uint helper(float first, uint value, global int* last);
        out[i] = helper(a[i], n[i], n); }
        uint helper(float first, uint value, global int* last) { return clz(value);"""
    record("kernel", body, "uint", **faults)
    kernel = reduced(**faults)
    assert ("helper(" in kernel, "first" in kernel, "last" in kernel) == (True, False, False)


def test_a_step_into_undefined_behaviour_is_not_taken():
    # This driver's local memory starts with other bytes than refcl's, so a kernel without the store differs too.
    faults = {"PRELUDE": "#define clz(x) 5", "REFCL_SCHEDULE": "random:3"}
    body = """local uint shared[16];
        shared[get_local_id(0)] = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = shared[0] + clz(shared[0]);"""
    record("kernel", body, "uint", **faults)
    assert "clz(" in reduced(**faults)


def test_a_fault_in_a_later_work_item_is_kept():
    faults = {"PRELUDE": "#define popcount(x) (popcount(x) + (get_global_id(0) == 1500))"}
    record("kernel", "out[i] = popcount(i);", "int", **faults)
    assert "global size 1, local size 1, offset 1500" in reduced(**faults)


@pytest.mark.parametrize(
    ("faults", "symptom"),
    [({"ABORT_ON": "rotate("}, "crash: "), ({"PRELUDE": "#define rotate(x, by) missing(x)"}, "refused build: ")],
)
def test_a_crash_or_a_refused_build_is_reduced_too(faults, symptom):
    record("kernel", CLUTTER, "uint")
    result = reduce(**faults)
    assert (result.returncode, symptom in result.stderr) == (0, True), result.stderr
    kernel = Path("out/kernel.cl").read_text()
    assert "rotate(" in kernel
    assert len(kernel.splitlines()) <= 7


@pytest.mark.parametrize(
    ("application", "reason"),
    [
        (["kernel", "out[i] = a[i];"], "its verdict is same"),
        (["kernel", "out[i] = a[i + 1];"], "undefined behaviour"),
        (["pipeline"], "no launch"),
    ],
)
def test_a_command_without_a_fault_of_the_driver_is_refused(application, reason):
    record(*application)
    result = reduce()
    assert (result.returncode, reason in result.stderr) == (2, True), result.stderr
    assert not Path("out").exists()


def test_the_users_own_kernel_is_not_replaced():
    record("kernel", CLUTTER, "uint", **BAD_ROTATE)
    Path("out").mkdir()
    Path("out/kernel.cl").write_text("mine")
    assert reduce(**BAD_ROTATE).returncode == 2
    assert Path("out/kernel.cl").read_text() == "mine"
