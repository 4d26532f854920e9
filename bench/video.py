"""ffmpeg's OpenCL filters, timed by its own `bench` filter and compared with their software twins."""

import re
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from bench.drivers import Column, MeasurementError
from bench.workload import Problem

# Each filter's options, which its twin takes too.
FILTERS = {
    "avgblur": "sizeX=3:sizeY=3",
    "convolution": ":".join(["0 -1 0 -1 5 -1 0 -1 0"] * 3),
    "sobel": "scale=0.5",
    "transpose": "dir=clock",
}
FRAMES = 8
# The twins treat the edges differently.
BORDER = 4


def command(side: int, filters: str) -> list[str]:
    """Writes the last frame."""
    graph = f"testsrc2=size={side}x{side},format=yuv444p,{filters},trim=start_frame={FRAMES - 1}"
    output = ["-frames:v", "1", "-fps_mode", "passthrough", "-f", "rawvideo", "-"]
    return ["ffmpeg", "-hide_banner", "-nostdin", "-xerror", "-filter_complex", graph, *output]


def time_frame(name: str, scale: float, time_limit: float, column: Column) -> float:
    """From upload to download. The first frame, which builds the program, does not count."""
    side, options = max(Problem(scale).size(512, exponent=2), 64), FILTERS[name]
    filters = f"bench=start,hwupload,{name}_opencl={options},hwdownload,format=yuv444p,bench=stop"
    device = ["-init_hw_device", "opencl=device:0.0", "-filter_hw_device", "device"]
    with tempfile.TemporaryDirectory() as cache:
        process = column.complete(command(side, filters) + device, Path(cache), time_limit)
    twin = subprocess.run(command(side, f"{name}={options}"), check=True, capture_output=True)

    actual, expected = (np.frombuffer(p.stdout, np.uint8).reshape(3, side, side).astype(int) for p in (process, twin))
    if wrong := np.count_nonzero(abs(actual - expected)[:, BORDER:-BORDER, BORDER:-BORDER] > 1):
        raise MeasurementError(f"{wrong} of {expected.size} bytes are wrong")
    return statistics.median(map(float, re.findall(rb"\] t:([\d.]+) avg:", process.stderr)[1:]))
