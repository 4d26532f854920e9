"""Runs a case in this process, with each buffer beside an inaccessible page."""

import ctypes
import functools
import mmap

import numpy as np
import pyopencl as cl
from case import Buffer, Case, Image, Local, Value
from value_types import BITS, Type

CHANNEL_TYPES = {"float": "FLOAT", "half": "HALF_FLOAT", "uchar": "UNORM_INT8", "short": "SIGNED_INT16"}
CHANNEL_TYPES["uint"] = "UNSIGNED_INT32"
# A prime, so that no index that is wrong by a power of two finds the same value.
POOL_SIZE = 4099

Outputs = dict[str, np.ndarray]


def numpy_type(scalar: str) -> np.dtype:
    return np.dtype(f"{'f' if Type(scalar).is_real else 'u' if scalar[0] == 'u' else 'i'}{BITS[scalar] // 8}")


@functools.cache
def pool(scalar: str, with_extremes: bool) -> np.ndarray:
    """The values that buffers are filled with."""
    random, type = np.random.default_rng(BITS[scalar]), numpy_type(scalar)
    if type.kind == "f":
        limits = np.finfo(type)
        values = random.normal(0, 4, POOL_SIZE).astype(type)
        extremes = [0, -0.0, 1, -1, 0.5, 2.5, np.inf, -np.inf, np.nan, limits.max, limits.smallest_subnormal, 6e4]
    else:
        limits = np.iinfo(type)
        values = np.frombuffer(random.bytes(POOL_SIZE * type.itemsize), type)
        values = values >> random.integers(BITS[scalar] - 4, size=POOL_SIZE).astype(type)
        extremes = [0, 1, limits.min, limits.max, ~type.type(0)]
    extreme = random.choice(np.array(extremes, type), POOL_SIZE)
    return np.where(random.random(POOL_SIZE) < 0.15 * with_extremes, extreme, values)


def guarded_array(buffer: Buffer) -> np.ndarray:
    type, page = numpy_type(buffer.scalar), mmap.PAGESIZE
    size = buffer.count * type.itemsize
    usable = -(-size // page) * page
    memory = np.frombuffer(mmap.mmap(-1, usable + 2 * page, mmap.MAP_PRIVATE), np.uint8)
    for guard in (0, page + usable):
        if ctypes.CDLL(None).mprotect(ctypes.c_void_p(memory.ctypes.data + guard), ctypes.c_size_t(page), 0) != 0:
            raise OSError("mprotect failed")
    start = page + (usable - size) * buffer.ends_at_page
    array = memory[start : start + size].view(type)
    values = pool(buffer.scalar, buffer.seed % 3 == 0)
    array[:] = np.resize(np.roll(values, buffer.seed), buffer.count)
    return array


def canonical_bits(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind == "f":
        values[np.isnan(values)] = np.nan
    return values.view(f"u{values.itemsize}")


@functools.cache
def the_queue() -> cl.CommandQueue:
    (platform,) = cl.get_platforms()
    return cl.CommandQueue(cl.Context(platform.get_devices()))


def memory_object(context: cl.Context, buffer: Buffer) -> cl.MemoryObject:
    flags = cl.mem_flags.USE_HOST_PTR | (cl.mem_flags.READ_WRITE if buffer.is_output else cl.mem_flags.READ_ONLY)
    if isinstance(buffer, Image):
        format = cl.ImageFormat(cl.channel_order.RGBA, getattr(cl.channel_type, CHANNEL_TYPES[buffer.scalar]))
        shape = (buffer.width, buffer.count // 4 // buffer.width)
        return cl.Image(context, flags, format, shape, hostbuf=guarded_array(buffer))
    return cl.Buffer(context, flags, hostbuf=guarded_array(buffer))


def execute(case: Case) -> Outputs:
    queue = the_queue()
    (kernel,) = cl.Program(queue.context, case.module or case.source).build(case.options, cache_dir=False).all_kernels()
    memory = {}
    for index, argument in enumerate(case.arguments):
        if isinstance(argument, Value):
            kernel.set_arg(index, numpy_type(argument.scalar).type(argument.value))
        elif isinstance(argument, Local):
            kernel.set_arg(index, cl.LocalMemory(argument.count * BITS[argument.scalar] // 8))
        else:
            memory[argument] = memory_object(queue.context, argument)
            kernel.set_arg(index, memory[argument])
    cl.enqueue_nd_range_kernel(queue, kernel, case.range.size, case.range.local_size, case.range.offset).wait()

    outputs = {}
    for buffer in filter(lambda buffer: buffer.is_output, memory):
        values = np.empty(buffer.count, numpy_type(buffer.scalar))
        region = {"origin": (0, 0), "region": memory[buffer].shape} if isinstance(buffer, Image) else {}
        cl.enqueue_copy(queue, values, memory[buffer], **region)
        outputs[buffer.name] = canonical_bits(values)
    return outputs
