"""Times one kernel case on the only driver that the environment offers.

Reads the source and the launches from standard input, and writes the seconds and the output to standard output.
"""

import pickle
import statistics
import sys
import time
from typing import Any

import numpy as np
import pyopencl as cl

from bench.workload import Array, Image, Launch, Local


class Device:
    def __init__(self, source: str) -> None:
        (platform,) = cl.get_platforms()
        self.context = cl.Context(platform.get_devices()[:1])
        self.queue = cl.CommandQueue(self.context)
        self.program = cl.Program(self.context, source).build()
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

    def prepare(self, launch: Launch) -> Any:
        kernel = cl.Kernel(self.program, launch.kernel)
        for index, argument in enumerate(launch.arguments):
            if isinstance(argument, Local):
                kernel.set_arg(index, cl.LocalMemory(argument.size))
            elif isinstance(argument, np.generic):
                kernel.set_arg(index, argument)
            else:
                if id(argument) not in self.memory:
                    self.memory[id(argument)] = self.upload(argument)
                kernel.set_arg(index, self.memory[id(argument)])
        return kernel


def measure(source: str, launches: list[Launch], duration: float) -> tuple[float, Array]:
    device = Device(source)
    kernels = [device.prepare(launch) for launch in launches]

    def run() -> float:
        start = time.perf_counter()
        for kernel, launch in zip(kernels, launches, strict=True):
            cl.enqueue_nd_range_kernel(device.queue, kernel, launch.global_size, launch.local_size)
        device.queue.finish()
        return time.perf_counter() - start

    run()  # Generates the code and touches the memory.
    times = [run()]
    while sum(times) < duration:
        times.append(run())
    return statistics.median(times), device.download(launches[-1].arguments[0])


if __name__ == "__main__":
    pickle.dump(measure(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
