"""An ordinary PyOpenCL test, which knows nothing of refcl. Run it with `refcl check --device gpu -- pytest`."""

import numpy as np
import pyopencl as cl
import pyopencl.array

SOURCE = """
kernel void reverse(global const int* in, global int* out) {
  out[get_global_size(0) - 1 - get_global_id(0)] = in[get_global_id(0)];
}
"""


def reversed_on_the_device(count: int) -> list[int]:
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    values = pyopencl.array.to_device(queue, np.arange(count, dtype=np.int32))
    result = pyopencl.array.empty_like(values)
    cl.Program(queue.context, SOURCE).build().reverse(queue, (count,), None, values.data, result.data)
    return list(result.get())


def test_one_element() -> None:
    assert reversed_on_the_device(1) == [0]


def test_a_prime_count() -> None:
    assert reversed_on_the_device(7) == [6, 5, 4, 3, 2, 1, 0]


def test_many_work_groups() -> None:
    assert reversed_on_the_device(10_000) == list(range(9_999, -1, -1))
