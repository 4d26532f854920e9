"""application.py BINARY KERNEL: runs a kernel of program-1.cl from a program binary, and prints its first result."""

import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

binary, name = sys.argv[1:]
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
kernel = cl.Kernel(cl.Program(context, context.devices, [Path(binary).read_bytes()]).build(), name)
values = np.arange(21, 21 + 256, dtype=np.int32)
source, result = (cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data) for data in (values, values[:250]))
if name == "scale":
    kernel(queue, (256,), (64,), source, result, np.int32(250))
else:
    kernel(queue, (4,), (4,), result)
cl.enqueue_copy(queue, values[:1], result)
print(values[0])
