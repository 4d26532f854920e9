"""Times one case on the only driver that the environment offers.

Reads the arguments of `measure` from standard input, and writes the seconds and the output to standard output.
"""

import ctypes
import pickle
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pyopencl as cl

from bench.workload import Array, Image, Launch, Local, Routine

C_TYPES = {"int32": ctypes.c_int32, "uint64": ctypes.c_uint64, "float32": ctypes.c_float}


class Device:
    def __init__(self, program: str | bytes, options: str) -> None:
        """The program is OpenCL C or SPIR-V."""
        (platform,) = cl.get_platforms()
        self.context = cl.Context(platform.get_devices()[:1])
        self.queue = cl.CommandQueue(self.context)
        self.program = cl.Program(self.context, program).build(options) if program else None
        self.memory: dict[int, Any] = {}

    def upload(self, argument: Array | Image) -> Any:
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        if isinstance(argument, Image):
            rgba = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8)
            return cl.Image(self.context, flags, rgba, argument.pixels.shape[1::-1], hostbuf=argument.pixels)
        return cl.Buffer(self.context, flags, hostbuf=argument)

    def download(self, argument: object) -> Array:
        memory = self.memory[id(argument)]
        if isinstance(argument, Image):
            cl.enqueue_copy(self.queue, argument.pixels, memory, origin=(0, 0), region=memory.shape)
            return argument.pixels / 255
        assert isinstance(argument, np.ndarray)
        cl.enqueue_copy(self.queue, argument, memory)
        return argument

    def buffer(self, argument: Array | Image) -> Any:
        if id(argument) not in self.memory:
            self.memory[id(argument)] = self.upload(argument)
        return self.memory[id(argument)]

    def prepare_kernel(self, launch: Launch) -> Callable[[], object]:
        kernel = cl.Kernel(self.program, launch.kernel)
        for index, argument in enumerate(launch.arguments):
            if isinstance(argument, Local):
                kernel.set_arg(index, cl.LocalMemory(argument.size))
            else:
                kernel.set_arg(index, argument if isinstance(argument, np.generic) else self.buffer(argument))
        return lambda: cl.enqueue_nd_range_kernel(self.queue, kernel, launch.global_size, launch.local_size)

    def prepare_routine(self, routine: Routine) -> Callable[[], object]:
        function = ctypes.CDLL("libclblast.so.1")[f"CLBlast{routine.name}"]
        arguments: list[Any] = []
        for argument in routine.arguments:
            if isinstance(argument, np.generic):
                arguments.append(C_TYPES[argument.dtype.name](argument.item()))
            else:
                assert isinstance(argument, np.ndarray)
                arguments.append(ctypes.c_void_p(self.buffer(argument).int_ptr))

        def call() -> None:
            if status := function(*arguments, ctypes.byref(ctypes.c_void_p(self.queue.int_ptr)), None):
                sys.exit(f"{routine.name} returned {status}")

        return call


def median_time(run: Callable[[], float], duration: float) -> float:
    times = [run()]
    while sum(times) < duration:
        times.append(run())
    return statistics.median(times)


def idle_time(run: Callable[[], float], duration: float) -> float:
    """The processor time that all threads use in that long a sleep."""
    run()
    start = time.process_time()
    time.sleep(duration)
    return time.process_time() - start


METHODS = {"median_time": median_time, "idle_time": idle_time}


def measure(
    method: str, duration: float, program: str | bytes, options: str, launches: list[Launch | Routine]
) -> tuple[float, Array]:
    device = Device(program, options)
    steps = [
        device.prepare_kernel(step) if isinstance(step, Launch) else device.prepare_routine(step) for step in launches
    ]

    def run() -> float:
        start = time.perf_counter()
        for step in steps:
            step()
        device.queue.finish()
        return time.perf_counter() - start

    run()  # Generates the code and touches the memory.
    return METHODS[method](run, duration), device.download(launches[-1].output)


if __name__ == "__main__":
    pickle.dump(measure(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
