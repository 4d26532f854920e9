"""The rows of the table: what is measured, and how."""

import functools
import math
import pickle
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench import growth, video
from bench.cases import Case, clblast_cases, kernel_cases
from bench.drivers import Column, MeasurementError
from bench.workload import Problem, Workload

# The measures of overheads.cpp, with the unit that each is shown in.
LATENCIES = {"launch_and_wait": "µs", "batched_launch": "µs", "launch_to_callback": "µs", "write_launch_read": "µs"}
LATENCIES["source_to_result"] = "ms"


@dataclass(frozen=True)
class Measure:
    name: str
    unit: str
    # In seconds or bytes.
    take: Callable[[Column], float]


@dataclass(frozen=True)
class Options:
    overheads_program: Path
    scale: float
    duration: float
    time_limit: float


def run_once(options: Options, column: Column, command: list[str], stdin: bytes = b"") -> bytes:
    with tempfile.TemporaryDirectory() as cache:
        return column.run(command, Path(cache), options.time_limit, stdin)


@functools.lru_cache(maxsize=1)
def make_workload(case: Case, scale: float) -> Workload:
    return case.make(Problem(scale))


def run_case(options: Options, method: str, duration: float, case: Case, column: Column) -> float:
    workload = make_workload(case, options.scale)
    request = pickle.dumps((method, duration, case.source, workload.options, workload.launches))
    seconds, output = pickle.loads(run_once(options, column, [sys.executable, "-P", "-m", "bench.launcher"], request))
    if wrong := workload.count_wrong(output):
        raise MeasurementError(f"{wrong} of {output.size} elements are wrong")
    return float(seconds)


def time_latency(options: Options, name: str, column: Column) -> float:
    return float(run_once(options, column, [str(options.overheads_program), name, str(options.duration)]))


def time_process(options: Options, warm: bool, column: Column) -> float:
    def run(cache: Path) -> float:
        cache.mkdir(exist_ok=True)
        start = time.perf_counter()
        column.run([str(options.overheads_program), "one_kernel"], cache, options.time_limit)
        return time.perf_counter() - start

    with tempfile.TemporaryDirectory() as folder:
        run(Path(folder, "warm"))  # Also brings the driver's files into memory.
        return statistics.median(run(Path(folder, "warm" if warm else f"cold{i}")) for i in range(5))


def peak_memory(options: Options, column: Column) -> float:
    return float(run_once(options, column, [str(options.overheads_program), "one_kernel"]))


def time_growth(options: Options, shape: str, factor: int, column: Column) -> float:
    size = math.ceil(growth.SHAPES[shape].usual_size * factor * options.scale)
    return float(run_once(options, column, [sys.executable, "-P", "-m", "bench.growth", shape, str(size)]))


def all_measures(options: Options) -> dict[str, list[Measure]]:
    """In groups, each of which gets a geometric mean."""
    bind = functools.partial
    time_case = bind(run_case, options, "median_time", options.duration)
    kernels = {case.name: case for case in kernel_cases()}
    return {
        "kernels": [Measure(name, "ms", bind(time_case, case)) for name, case in kernels.items()],
        "applications": [
            *(Measure(case.name, "ms", bind(time_case, case)) for case in clblast_cases()),
            *(
                Measure(f"ffmpeg/{name}", "ms", bind(video.time_frame, name, options.scale, options.time_limit))
                for name in video.FILTERS
            ),
        ],
        "latency": [
            Measure(f"latency/{name}", unit, bind(time_latency, options, name)) for name, unit in LATENCIES.items()
        ],
        "process": [
            Measure("process/cold_cache", "ms", bind(time_process, options, False)),
            Measure("process/warm_cache", "ms", bind(time_process, options, True)),
        ],
        "growth": [
            Measure(f"growth/{shape}_x{factor}", "ms", bind(time_growth, options, shape, factor))
            for shape in growth.SHAPES
            for factor in (1, 10)
        ],
        "memory": [Measure("memory/peak", "MiB", bind(peak_memory, options))],
        "idle": [
            Measure("idle/processor_time", "ms", bind(run_case, options, "idle_time", 1, kernels["arithmetic/hash32"]))
        ],
    }
