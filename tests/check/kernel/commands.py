"""commands.py SCENARIO STRIDE: commands that are right with a stride of 2, and touch the bytes in between with 1."""

import sys

import numpy as np
import pyopencl as cl

SOURCE = """
kernel void set(global char* bytes, int first, int stride) { bytes[first + stride * get_global_id(0)] = 1; }
kernel void add(global char* bytes, int first, int stride) { bytes[first + stride * get_global_id(0)] += 1; }
"""
COUNT = 3000

context = cl.Context(cl.get_platforms()[0].get_devices())
program = cl.Program(context, SOURCE).build()


def launch(queue, name, buffer, first, stride):
    cl.Kernel(program, name)(queue, (COUNT,), None, buffer, np.int32(first), np.int32(stride))


def initialization(stride):
    """What a kernel wrote through a sub-buffer is copied, and used by another kernel."""
    queue = cl.CommandQueue(context)
    source, copy = (cl.Buffer(context, cl.mem_flags.READ_WRITE, 4 * COUNT) for _ in range(2))
    launch(queue, "set", source.get_sub_region(1024, 2 * COUNT), 0, 2)
    cl.enqueue_copy(queue, copy, source)
    launch(queue, "add", copy, 1024, stride)
    queue.finish()


def footprints(stride):
    """Unordered kernels write the even bytes through a sub-buffer, and the odd ones through its parent."""
    one, other = cl.CommandQueue(context), cl.CommandQueue(context)
    buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4 * COUNT)
    launch(one, "set", buffer.get_sub_region(1024, 2 * COUNT), 0, 2)
    launch(other, "set", buffer, 1025, stride)
    one.finish()
    other.finish()


{"initialization": initialization, "footprints": footprints}[sys.argv[1]](int(sys.argv[2]))
