"""Runs a case in this process, with each buffer beside an inaccessible page."""

import ctypes
import functools
import mmap

import numpy as np
import pyopencl as cl
from case import Argument, Case

CHANNEL_TYPES = {"float": "FLOAT", "half": "HALF_FLOAT", "uchar": "UNORM_INT8", "short": "SIGNED_INT16"}
CHANNEL_TYPES["uint"] = "UNSIGNED_INT32"
SCALARS = {"char": "i1", "short": "i2", "int": "i4", "long": "i8", "half": "f2", "float": "f4", "double": "f8"}
SCALARS |= {"uchar": "u1", "ushort": "u2", "uint": "u4", "ulong": "u8"}

Outputs = dict[str, np.ndarray]


def numpy_type(scalar: str) -> np.dtype:
    return np.dtype(SCALARS[scalar])


def guarded_array(buffer: Argument) -> np.ndarray:
    type, page = numpy_type(buffer.scalar), mmap.PAGESIZE
    size = buffer.count * type.itemsize
    usable = -(-size // page) * page
    memory = np.frombuffer(mmap.mmap(-1, usable + 2 * page, mmap.MAP_PRIVATE), np.uint8)
    for guard in (0, page + usable):
        if ctypes.CDLL(None).mprotect(ctypes.c_void_p(memory.ctypes.data + guard), ctypes.c_size_t(page), 0) != 0:
            raise OSError("mprotect failed")
    start = page + (usable - size) * buffer.ends_at_page
    array = memory[start : start + size].view(type)
    array[:] = np.resize(np.frombuffer(buffer.first_bytes, type), buffer.count)
    return array


def canonical_bits(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind == "f":
        values[np.isnan(values)] = np.nan
    return values.view(f"u{values.itemsize}")


@functools.cache
def the_queue() -> cl.CommandQueue:
    (platform,) = cl.get_platforms()
    return cl.CommandQueue(cl.Context(platform.get_devices()))


def memory_object(context: cl.Context, buffer: Argument) -> cl.MemoryObject:
    flags = cl.mem_flags.USE_HOST_PTR | (cl.mem_flags.READ_WRITE if buffer.is_output else cl.mem_flags.READ_ONLY)
    if buffer.kind == "image":
        format = cl.ImageFormat(cl.channel_order.RGBA, getattr(cl.channel_type, CHANNEL_TYPES[buffer.scalar]))
        shape = (buffer.width, buffer.count // 4 // buffer.width)
        return cl.Image(context, flags, format, shape, hostbuf=guarded_array(buffer))
    return cl.Buffer(context, flags, hostbuf=guarded_array(buffer))


def execute(case: Case) -> Outputs:
    queue = the_queue()
    (kernel,) = cl.Program(queue.context, case.module or case.source).build(case.options, cache_dir=False).all_kernels()
    memory = {}
    for index, argument in enumerate(case.arguments):
        if argument.kind == "value":
            kernel.set_arg(index, numpy_type(argument.scalar).type(argument.value))
        elif argument.kind == "local":
            kernel.set_arg(index, cl.LocalMemory(argument.count * numpy_type(argument.scalar).itemsize))
        else:
            memory[argument] = memory_object(queue.context, argument)
            kernel.set_arg(index, memory[argument])
    cl.enqueue_nd_range_kernel(queue, kernel, case.range.size, case.range.local_size, case.range.offset).wait()

    outputs = {}
    for buffer in filter(lambda buffer: buffer.is_output, memory):
        values = np.empty(buffer.count, numpy_type(buffer.scalar))
        region = {"origin": (0, 0), "region": memory[buffer].shape} if buffer.kind == "image" else {}
        cl.enqueue_copy(queue, values, memory[buffer], **region)
        outputs[buffer.name] = canonical_bits(values)
    return outputs
