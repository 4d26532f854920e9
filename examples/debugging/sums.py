"""Runs sums.cl on the numbers 0 to 7, in two work-groups."""

from pathlib import Path

import numpy as np
import pyopencl as cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cl.Program(context, Path(__file__).with_suffix(".cl").read_text()).build()
values = np.arange(8, dtype=np.int32)
buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
program.sums(queue, (8,), (4,), buffer)
cl.enqueue_copy(queue, values, buffer)
print("sums:", values[::4], "expected: [14 126]")
