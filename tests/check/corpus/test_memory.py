"""The checker's own memory, by the peak resident size that an application prints."""

import sys

import pytest
from checking import APPLICATION, check, refcl

KIBIBYTES_IN_A_MEBIBYTE = 1024


def growth(result):
    assert result.returncode == 0, result.stderr
    before, after = map(int, result.stdout.split())
    return after - before


# The last three quarters have 45,000 commands, so this allows under 50 bytes for each.
# Screened code may be generated among them. If the cache had the exact code, that would load the code generator too.
@pytest.mark.parametrize("scenario", ["in_order", "out_of_order", "never_waited_for"])
def test_memory_does_not_grow_with_the_number_of_commands(tmp_path, scenario):
    result = check(tmp_path, f"many_commands_{scenario}", "twin", 12_000, options=["--strict", "--cache", "off"])
    assert growth(result) < 2 * KIBIBYTES_IN_A_MEBIBYTE


def test_shadow_memory_is_under_four_times_the_buffers(tmp_path):
    words = ["large_buffers", "twin", 8]
    unchecked = growth(refcl("run", "--", APPLICATION, *words))
    checked = growth(check(tmp_path, *words, options=["--strict"]))
    assert checked - unchecked < 4 * 2 * 8 * KIBIBYTES_IN_A_MEBIBYTE


def test_many_transfers_may_borrow_the_same_memory(tmp_path):
    assert check(tmp_path, "many_transfers_before_one_wait", "twin", 20_000, options=["--strict"]).returncode == 0


HUGE_ARRAYS = """
import numpy as np, pyopencl as cl
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
source = "kernel void k(global int* p) { int a[1 << 28]; a[*p] = 1; barrier(CLK_LOCAL_MEM_FENCE); p[1] = a[*p]; }"
data = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(2, np.int32))
cl.Program(queue.context, source).build().k(queue, (1024,), (1024,), data).wait()
"""


def test_private_arrays_that_would_exhaust_the_machine_are_not_checked():
    result = refcl("check", "--", sys.executable, "-c", HUGE_ARRAYS)
    assert "not enough memory to check kernel 'k': a work-group needs" in result.stderr
    assert result.returncode != 0
