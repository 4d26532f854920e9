"""Small OpenCL applications, one for each function here: applications.py NAME [ARGUMENT...]."""

import ctypes
import os
import signal
import sys
import threading
from pathlib import Path

import numpy as np
import pyopencl as cl

context = cl.Context([cl.get_platforms()[0].get_devices()[0]])
queue = cl.CommandQueue(context)
random = np.random.default_rng(1)
FLAGS = cl.mem_flags


def buffer(array, flags=FLAGS.READ_WRITE):
    return cl.Buffer(context, flags | FLAGS.COPY_HOST_PTR, hostbuf=array)


def blank(size):
    return cl.Buffer(context, FLAGS.READ_WRITE, size)


def build(source, options=()):
    return cl.Program(context, source).build(list(options))


def read(memory, dtype=np.int32):
    result = np.empty(memory.size // np.dtype(dtype).itemsize, dtype)
    cl.enqueue_copy(queue, result, memory)
    return result


def floats(count, low=0.1, high=3):
    return random.uniform(low, high, count).astype(np.float32)


def pipeline():
    """Commands 0 and 1 write, 2 to 4 are the kernels, and 5 reads."""
    program = build("""
        kernel void count(global int* out, global const int* in) { out[get_global_id(0)] = in[get_global_id(0)] + 7; }
        kernel void add(global float* out, global const float* a, global const int* b) {
          size_t i = get_global_id(0);
          out[i] = a[i] + b[i] / 1024;
        }
        kernel void wave(global float* out, global const float* in) {
          out[get_global_id(0)] = sin(in[get_global_id(0)]);
        }
        """)
    numbers, reals, counts, sums, waves = blank(1024), blank(2048), blank(1024), blank(1024), blank(1024)
    cl.enqueue_copy(queue, numbers, np.arange(256, dtype=np.int32))
    cl.enqueue_copy(queue, reals, floats(512))
    program.count(queue, (256,), (16,), counts, numbers)
    program.add(queue, (256,), (16,), sums, reals, counts)
    program.wave(queue, (256,), (16,), waves, sums)
    read(waves)


def kernel(body, out_type="float", options="", local="16"):
    """One launch over 2048 elements, as command 0. `body` has i, out, a, b and n. `local` may be "4x8"."""
    program = build(
        f"typedef struct {{ int tag; float value; }} Pair;\n"
        f"kernel void k(global {out_type}* out, global const float* a, global const float* b, global int* n) {{\n"
        f"  int i = get_global_id(0);\n  {body}\n}}",
        options.split(),
    )
    memory = (
        buffer(np.zeros(2048 * 4, np.int32)),
        buffer(floats(2048)),
        buffer(floats(2048)),
        buffer(np.zeros(4096, np.int32)),
    )
    sides = tuple(int(side) for side in local.split("x")) if local else None
    program.k(queue, (sides[0], 2048 // sides[0]) if "x" in local else (2048,), sides, *memory).wait()


def two_queues(order):
    program = build("kernel void set(global int* out, int to) { out[get_global_id(0)] = to; }")
    other, memory = cl.CommandQueue(context), buffer(np.zeros(64, np.int32))
    first = program.set(queue, (32,), None, memory, np.int32(1))
    if order == "finish":
        queue.finish()
    offset = 32 if order == "apart" else 16
    waits = [first] if order == "event" else None
    program.set(other, (32,), None, memory, np.int32(2), global_offset=(offset,), wait_for=waits)
    other.finish()
    queue.finish()


def uses_what_is_mapped():
    memory = buffer(np.zeros(64, np.int32))
    mapped, _ = cl.enqueue_map_buffer(queue, memory, cl.map_flags.WRITE, 0, 64, np.int32)
    build("kernel void k(global int* out) { out[get_global_id(0)] = 1; }").k(queue, (64,), None, memory)
    mapped.base.release(queue)
    queue.finish()


def uses_what_is_half_written():
    memory, copy = blank(256), blank(256)
    cl.enqueue_copy(queue, memory, np.ones(32, np.int32))
    cl.enqueue_copy(queue, copy, memory)
    program = build("kernel void k(global int* data) { data[get_global_id(0)] *= 3; }")
    program.k(queue, (32,), None, copy)
    program.k(queue, (64,), None, copy).wait()


def buffers():
    memory, other = buffer(np.arange(4096, dtype=np.int32)), blank(16384)
    cl.enqueue_fill_buffer(queue, other, np.int32(5), 0, 16384)
    cl.enqueue_copy(queue, other, memory, byte_count=400, src_offset=5000, dst_offset=9000)
    host = random.integers(0, 255, 4096, np.uint8)
    box = {"region": (24, 3, 2), "buffer_origin": (8, 2, 9), "host_origin": (4, 1, 0)}
    box |= {"buffer_pitches": (64, 512), "host_pitches": (32, 256)}
    cl.enqueue_copy(queue, other, host, **box)
    cl.enqueue_copy(queue, host, memory, **box)
    pitches = {"src_pitches": (32, 256), "dst_pitches": (48, 480)}
    cl.enqueue_copy(queue, memory, other, src_origin=(4, 1, 20), dst_origin=(0, 2, 1), region=(16, 2, 3), **pitches)
    mapped, _ = cl.enqueue_map_buffer(queue, memory, cl.map_flags.READ | cl.map_flags.WRITE, 4400, 100, np.int32)
    mapped *= 2
    mapped.base.release(queue)
    program = build("""
        kernel void k(global int* part, global const int* whole, global int* none, local int* shared, int2 by) {
          shared[get_local_id(0)] = whole[get_global_id(0)];
          barrier(CLK_LOCAL_MEM_FENCE);
          part[get_global_id(0)] = shared[7 - get_local_id(0)] * by.y + (none == 0);
        }""")
    part = memory.get_sub_region(4096, 1024)
    program.k(queue, (64,), (8,), part, memory, None, cl.LocalMemory(32), np.int64(3 << 32))
    assert read(part)[0] == 22


def images():
    pixels = random.integers(0, 255, (12, 16, 4), np.uint8)
    rgba = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8)
    source, target = (cl.Image(context, FLAGS.READ_WRITE, rgba, (16, 12)) for _ in range(2))
    whole, part = {"origin": (0, 0), "region": (16, 12)}, {"origin": (2, 1), "region": (5, 4)}
    cl.enqueue_copy(queue, source, pixels, **whole)
    cl.enqueue_fill_image(queue, source, np.array([0.2, 0.4, 0.6, 1], np.float32), **part)
    program = build("""
        kernel void k(write_only image2d_t out, read_only image2d_t in, sampler_t sampler) {
          int2 at = (int2)(get_global_id(0), get_global_id(1));
          write_imagef(out, at, read_imagef(in, sampler, convert_float2(at) / 13.0f) * 0.7f);
        }""")
    sampler = cl.Sampler(context, True, cl.addressing_mode.REPEAT, cl.filter_mode.LINEAR)
    program.k(queue, (16, 12), None, target, source, sampler)
    cl.enqueue_copy(queue, source, target, src_origin=(1, 1), dest_origin=(8, 6), region=(3, 3))
    memory = buffer(np.zeros(64, np.int32))
    cl.enqueue_copy(queue, memory, source, offset=16, **part)
    cl.enqueue_copy(queue, target, memory, offset=16, **part)
    mapped = cl.enqueue_map_image(queue, target, cl.map_flags.WRITE, (2, 1), (5, 4), (20,), np.uint8)[0]
    mapped[:] = 9
    mapped.base.release(queue)
    cl.enqueue_copy(queue, pixels, target, **whole)
    assert pixels[1, 2, 0] == 9


def svm():
    data, table = (cl.SVM(cl.csvm_empty(context, 64, np.uint64)) for _ in range(2))
    cl.enqueue_svm_memfill(queue, data, np.uint64(3))
    with table.map_rw(queue) as pointers:
        pointers[:] = data.svm_ptr + 8 * np.arange(63, -1, -1, dtype=np.uint64)
    source = "kernel void k(global ulong* table) { *(global ulong*)table[get_global_id(0)] += get_global_id(0); }"
    follow = build(source).k
    follow.set_args(table)
    set_indirect_svm(follow, data.svm_ptr)
    cl.enqueue_nd_range_kernel(queue, follow, (64,), None)
    result = np.empty(64, np.uint64)
    cl.enqueue_copy(queue, result, data)
    assert result[0] == 66


def extension(name, result, *parameters):
    find = ctypes.CDLL("libOpenCL.so.1").clGetExtensionFunctionAddressForPlatform
    find.restype, find.argtypes = ctypes.c_void_p, [ctypes.c_void_p, ctypes.c_char_p]
    return ctypes.CFUNCTYPE(result, *parameters)(find(context.devices[0].platform.int_ptr, name.encode()))


def usm(host_reads=""):
    """A fill, a launch and a copy. As under SYCL, the kernel's pointers are in a structure."""
    pointer, size, number = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
    no_events = [number, pointer, pointer]
    on_device, shared = (
        extension(name, pointer, pointer, pointer, pointer, size, number, pointer)(
            context.int_ptr, context.devices[0].int_ptr, None, 256, 0, None
        )
        for name in ("clDeviceMemAllocINTEL", "clSharedMemAllocINTEL")
    )
    (number * 64).from_address(shared)[:] = range(64)
    fill = extension("clEnqueueMemFillINTEL", number, pointer, pointer, pointer, size, size, *no_events)
    assert fill(queue.int_ptr, on_device, ctypes.byref(number(3)), 4, 256, 0, None, None) == 0
    source = """
        typedef struct { global int *to, *from; } Captures;
        kernel void add(Captures c) { c.to[get_global_id(0)] += c.from[get_global_id(0)]; }
        """
    add = build(source, ["-cl-std=CL3.0"]).add
    for indirect_access in 0x4201, 0x4202:
        allow = ctypes.CDLL("libOpenCL.so.1").clSetKernelExecInfo
        assert allow(pointer(add.int_ptr), indirect_access, size(4), ctypes.byref(number(1))) == 0
    add(queue, (64,), (16,), np.array([on_device, shared], np.uint64)).wait()
    if host_reads:
        print(number.from_address(on_device + 12).value)
    result = np.empty(64, np.int32)
    copy = extension("clEnqueueMemcpyINTEL", number, pointer, number, pointer, pointer, size, *no_events)
    assert copy(queue.int_ptr, 1, result.ctypes.data, on_device, 256, 0, None, None) == 0
    for allocation in on_device, shared:
        assert extension("clMemBlockingFreeINTEL", number, pointer, pointer)(context.int_ptr, allocation) == 0
    assert result[9] == 12


def svm_range():
    data, ends = cl.fsvm_empty(context, 64, np.int32), cl.fsvm_empty(context, 2, np.uint64)
    data[:], ends[:] = 1, (data.ctypes.data, data.ctypes.data + data.nbytes)
    source = "kernel void k(global ulong* ends, global int* data) { data[0] = ends[1] - ends[0]; }"
    build(source).k(queue, (1,), None, cl.SVM(ends), cl.SVM(data)).wait()
    assert data[0] == data.nbytes


def fine_svm():
    """Two launches, and the host changes their input between them. `STRAY` is for a driver's prelude to define."""
    data = cl.fsvm_empty(context, 96, np.int32)
    twice = build("""
        #ifndef STRAY
        #define STRAY
        #endif
        kernel void twice(global int* data) { data[32 + get_global_id(0)] = 2 * data[get_global_id(0)]; STRAY; }
        """).twice
    data[:] = 1
    twice(queue, (32,), (16,), cl.SVM(data)).wait()
    with cl.SVM(data).map_rw(queue):
        data[:16] = 5
    queue.finish()
    data[16:32] = 7
    twice(queue, (32,), (16,), cl.SVM(data)).wait()
    assert data[32] == 10


def headers_with_namesakes():
    """Each header is in several places, and is 1 only where a compiler looks first. All are gone afterwards."""
    places = {
        "embedded": ["", ".", "first"],
        "working": [".", "first"],
        "ordered": ["first", "second"],
        "beside": ["second", "", ".", "first"],
        "angled": ["first", "second"],
    }
    files, embedded = {Path("second/outer.h"): '#include "beside.h"\n#include <angled.h>\n'}, []
    for name, folders in places.items():
        for number, folder in enumerate(folders, 1):
            text = f"#define {name} {number}\n"
            if folder:
                files[Path(folder, f"{name}.h")] = text
            else:
                embedded.append((f"{name}.h", cl.Program(context, text)))
    for path, text in files.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    source = "".join(f'#include "{name}.h"\n' for name in ("embedded", "working", "ordered", "outer"))
    source += "kernel void k(global int* out) { " + "".join(f"*out++ = {name}; " for name in places) + "}"
    part = cl.Program(context, source).compile(["-I first", "-I second"], headers=embedded)
    for path in files:
        path.unlink()
    memory = blank(4 * len(places))
    cl.link_program(context, [part]).k(queue, (1,), None, memory)
    assert list(read(memory)) == [1] * len(places)


def set_indirect_svm(kernel, address):
    """PyOpenCL has no clSetKernelExecInfo. This also opens the loader as programs do that are not linked to it."""
    pointer = ctypes.c_void_p(address)
    call = ctypes.CDLL("libOpenCL.so.1").clSetKernelExecInfo
    assert call(ctypes.c_void_p(kernel.int_ptr), 0x11B6, ctypes.c_size_t(8), ctypes.byref(pointer)) == 0


def linked_programs():
    """With headers that are gone when the trace is judged."""
    folder = Path("included files")
    folder.mkdir()
    (folder / "outer.h").write_text('#pragma once\n#include "inner.h"\nint twice(int x);\n')
    (folder / "inner.h").write_text("#define OFFSET (BASE + 1)\n")
    header = cl.Program(context, "#define FACTOR 2\n")
    main = '#include "outer.h"\n#include "outer.h"\nkernel void k(global int* out) { out[0] = twice(OFFSET); }'
    library = '#include "embedded.h"\nint twice(int x) { return FACTOR * x; }'
    parts = [
        cl.Program(context, main).compile([f'-I "{folder}"', "-D BASE=20"]),
        cl.Program(context, library).compile(headers=[("embedded.h", header)]),
    ]
    for file in folder.iterdir():
        file.unlink()
    memory = blank(4)
    cl.link_program(context, parts).k(queue, (1,), None, memory)
    assert read(memory)[0] == 42


def events():
    """Commands behind a user event, which a callback of another thread's later command sets."""
    program = build(
        "kernel void advance(global int* x, int by) { x[get_global_id(0)] = x[get_global_id(0)] * 2 + by; }"
    )
    memory, unrelated = buffer(np.zeros(16, np.int32)), buffer(np.zeros(16, np.int32))
    gate, doomed = cl.UserEvent(context), cl.UserEvent(context)
    program.advance(queue, (16,), None, memory, np.int32(1), wait_for=[gate])
    program.advance(queue, (16,), None, memory, np.int32(2))
    queue.flush()

    def open_gate():
        other = cl.CommandQueue(context)
        done = program.advance(other, (16,), None, unrelated, np.int32(5))
        done.set_callback(cl.command_execution_status.COMPLETE, lambda _: gate.set_status(0))
        other.finish()

    thread = threading.Thread(target=open_gate)
    thread.start()
    assert read(memory)[0] == 4
    thread.join()
    program.advance(cl.CommandQueue(context), (16,), None, unrelated, np.int32(5), wait_for=[doomed])
    doomed.set_status(-1)


def from_a_binary(path):
    source = "kernel void k(global int* out) { out[0] = 1; }"
    if not Path(path).exists():
        Path(path).write_bytes(build(source).binaries[0])
    memory = blank(4)
    cl.Program(context, context.devices, [Path(path).read_bytes()]).build().k(queue, (1,), None, memory)
    read(memory)


def from_a_binary_and_a_source(path):
    from_a_binary(path)
    build("kernel void other(global int* out) { out[0] = 2; }").other(queue, (1,), None, blank(4)).wait()


def early_bug_and_then_pipeline():
    build("kernel void early(global int* out) { out[1] = 2; }").early(queue, (1,), None, blank(4)).wait()
    pipeline()


def large_launch():
    """The checker needs several times the buffer's memory for it."""
    build("kernel void k(global char* out) { out[get_global_id(0)] = 1; }").k(queue, (64,), None, blank(1 << 28)).wait()


def with_a_variable():
    program = build("global int calls; kernel void k(global int* out) { out[0] = ++calls; }", ["-cl-std=CL3.0"])
    memory = blank(4)
    for _ in range(3):
        program.k(queue, (1,), None, memory)
    assert read(memory)[0] == 3


def enqueues_nothing():
    pass


def crashes():
    pipeline()
    os.kill(os.getpid(), signal.SIGKILL)


def repeats(times):
    copy = build(
        "kernel void k(global int* out, global const int* in) { out[get_global_id(0)] = in[get_global_id(0)]; }"
    ).k
    source, target = buffer(random.integers(0, 2**31, 1 << 18, np.int32)), blank(1 << 20)
    for _ in range(int(times)):
        copy(queue, (1024,), None, target, source)
    queue.finish()


def streams(times, mebibytes):
    """Writes new random data and has a kernel change it, each time in a buffer of its own."""
    change = build("kernel void k(global ulong* data) { data[get_global_id(0)] *= 0x9e3779b97f4a7c15; }").k
    size = int(mebibytes) << 20
    for _ in range(int(times)):
        memory = blank(size)
        cl.enqueue_copy(queue, memory, random.integers(0, 2**63, size // 8, np.uint64))
        change(queue, (size // 8,), (64,), memory).wait()


def slices(start="filled", mistake=""):
    """Launches 0 to 7 each change 64 KiB of a buffer of 16 MiB. Launch 8 sums a slice, and 9 reads the sums."""
    program = build("""
        kernel void slice(global int* volume, int z, int races) {
          volume[z * 16384 + get_global_id(0)] = z + 1;
          if (races != 0 && volume[z * 16384 + get_global_id(0) / 2] == -1) volume[0] = 0;
        }
        kernel void sum(global int* sums, global const int* volume, int z) {
          if (volume[z * 16384 + get_global_id(0)] > 0) sums[get_global_id(0)] += 1;
        }
        """)
    volume = blank(16 << 20) if start == "blank" else buffer(random.integers(1, 9, 4 << 20, np.int32))
    sums, one_slice = buffer(np.zeros(16384, np.int32)), program.slice
    for z in range(8):
        one_slice(queue, (16384,), (64,), volume, np.int32(z), np.int32(mistake == "race" and z == 5))
    program.sum(queue, (16384,), (64,), sums, volume, np.int32(8 if mistake == "unwritten" else 7))
    read(sums)


def waves():
    """Launches 0 to 3 each put inexact values in 64 KiB of a buffer of 16 MiB."""
    wave = build("""kernel void wave(global float* volume, int z) {
                      volume[(z + 2) * 16384 + get_global_id(0)] = sin(0.001f * get_global_id(0) + 0.5f);
                    }""").wave
    volume = buffer(np.zeros(4 << 20, np.float32))
    for z in range(4):
        wave(queue, (16384,), (64,), volume, np.int32(z))
    queue.finish()


def changes_its_memory_between_launches():
    """Through the pointer that the buffer was made from, which works on a CPU."""
    numbers = np.ones(1 << 12, np.int32)
    memory = cl.Buffer(context, FLAGS.USE_HOST_PTR, hostbuf=numbers)
    double = build("kernel void k(global int* data) { data[get_global_id(0)] *= 2; }").k
    double(queue, numbers.shape, None, memory).wait()
    numbers[7] = 100
    double(queue, numbers.shape, None, memory).wait()
    assert numbers[7] == 200


def copies_blank_bytes():
    """Command 2 takes the values from a buffer that had them, and 3 uses it."""
    memory = blank(256)
    program = build("kernel void k(global int* data) { if (data[get_global_id(0)] > 5) data[get_global_id(0)] = 0; }")
    cl.enqueue_copy(queue, memory, np.ones(64, np.int32))
    program.k(queue, (64,), None, memory)
    cl.enqueue_copy(queue, memory, blank(256))
    program.k(queue, (64,), None, memory).wait()


def sets_again():
    """Each even command clears the buffer, and each odd one is the same launch."""
    source = "kernel void k(global int* data) { data[0] = 1; /* strays */ }"
    launch, memory = build(source, ["-cl-std=CL3.0"]).k, buffer(np.zeros(1, np.int32))
    for _ in range(5):
        cl.enqueue_copy(queue, memory, np.zeros(1, np.int32))
        launch(queue, (1,), None, memory)
    queue.finish()


def hands_on_blank_bytes():
    """A launch leaves half of a buffer blank. That goes by a transfer and a launch to a buffer that 4 uses."""
    program = build("""
        kernel void set(global int* data) { data[get_global_id(0)] = 1; }
        kernel void copy(global int* to, global const int* from) { to[get_global_id(0)] = from[get_global_id(0)]; }
        kernel void use(global int* data) { if (data[get_global_id(0)] > 5) data[get_global_id(0)] = 0; }
        """)
    first, second, third = blank(256), blank(256), blank(256)
    cl.enqueue_copy(queue, third, np.ones(64, np.int32))
    program.set(queue, (32,), None, first)
    cl.enqueue_copy(queue, second, first)
    program.copy(queue, (64,), None, third, second)
    program.use(queue, (64,), None, third).wait()


def needs_too_much_in_between():
    """Each even command needs more local memory than any device has, unless the driver replaces the size."""
    program = build("""
        kernel void greedy(global int* data) { volatile local int all[1 << 25]; all[get_local_id(0)] = data[0]; }
        kernel void slow(global int* data) { for (int i = 0; i < 256; ++i) data[get_global_id(0)] ^= i; }
        """)
    memory, kernels = buffer(np.zeros(1024, np.int32)), (program.greedy, program.slow)
    for turn in range(12):
        kernels[turn % 2](queue, (1024,), (64,), memory)
    queue.finish()


def draws_tickets(times):
    draw = build("""kernel void draw(global int* tickets, global int* next) {
                      for (volatile int i = 0; i < 200; ++i) {}
                      tickets[get_global_id(0)] = atomic_inc(next);
                    }""").draw
    for _ in range(int(times)):
        draw(queue, (2048,), (8,), buffer(np.zeros(2048, np.int32)), buffer(np.zeros(1, np.int32)))
    queue.finish()


def waits_for_a_later_group():
    source = """kernel void k(global int* flag) {
                  if (get_group_id(0) == 1) atomic_xchg(flag, 1);
                  while (atomic_or(flag, 0) == 0) {}
                }"""
    build(source).k(queue, (2,), (1,), buffer(np.zeros(1, np.int32))).wait()


def named_by_cpp(body="out[get_global_id(0)] = 1;"):
    """The kernel has the name that SYCL gives to the type ns::K<int*, 3>."""
    program = build(f"kernel void _ZTSN2ns1KIPiLi3EEE(global int* out) {{ {body} }}")
    program.all_kernels()[0](queue, (4,), (2,), buffer(np.zeros(4, np.int32))).wait()


def takes_turns(times):
    """Two kernels, in turn."""
    program = build("""
        kernel void up(global int* data) { data[get_global_id(0)] += 2; }
        kernel void down(global int* data) { data[get_global_id(0)] -= 1; }
        """)
    memory, kernels = buffer(np.zeros(4, np.int32)), (program.up, program.down)
    for turn in range(int(times)):
        kernels[turn % 2](queue, (4,), (2,), memory)
    queue.finish()


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
