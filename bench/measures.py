"""The rows of the table: what is measured, and how."""

import functools
import math
import pickle
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from bench import growth, limits, video
from bench.cases import Case, clblast_cases, kernel_cases
from bench.drivers import Column, MeasurementError
from bench.workload import Array, Problem, Workload

# The measures of overheads.cpp, with the unit that each is shown in.
LATENCIES = {"launch_and_wait": "µs", "batched_launch": "µs", "launch_to_callback": "µs", "write_launch_read": "µs"}
LATENCIES["source_to_result"] = "ms"

# The cases of growth.py, and then those of growth.cpp.
USUAL_SIZES = {name: shape.usual_size for name, shape in growth.SHAPES.items()} | {
    "allocation": 10_000_000,
    "work_items": 10_000_000,
    "commands": 10_000,
    "mappings": 2_000,
    "checked_wait_list": 2_000,
    "checked_allocations": 10_000,
    "short_launches": 10_000_000,
    "recorded_markers": 2_000,
}
GROWTH_WITH_MEMORY = {*growth.SHAPES, "allocation", "work_items"}

SPIRV_MAGIC = (0x07230203).to_bytes(4, "little")


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: float


@dataclass(frozen=True)
class Measure:
    name: str
    unit: str
    # In seconds or bytes.
    take: Callable[[Column], float]
    # The same for the machine without a driver, where that can be told.
    take_limit: Callable[[], float] | None = None


@dataclass(frozen=True)
class Options:
    overheads_program: Path
    limits_program: Path
    refcl_program: Path
    scale: float
    duration: float
    time_limit: float


def run_once(options: Options, column: Column, command: list[str], stdin: bytes = b"") -> bytes:
    with tempfile.TemporaryDirectory() as cache:
        return column.run(command, Path(cache), options.time_limit, stdin)


@functools.lru_cache(maxsize=1)
def make_workload(case: Case, scale: float) -> Workload:
    return case.make(Problem(scale))


def produce_spirv(options: Options, column: Column, source: str, build_options: str) -> bytes:
    try:
        module = run_once(options, column, [*column.producer, *build_options.split()], source.encode())
    except (MeasurementError, OSError) as error:
        raise MeasurementError(f"{column.producer[0]} failed: {error}") from None
    # PyOpenCL would build anything else as OpenCL C.
    if not module.startswith(SPIRV_MAGIC):
        raise MeasurementError(f"{column.producer[0]} wrote no SPIR-V to standard output")
    return module


def launch(options: Options, method: str, duration: float, case: Case, column: Column) -> tuple[float, Array]:
    workload = make_workload(case, options.scale)
    program = produce_spirv(options, column, case.source, workload.options) if column.producer else case.source
    request = pickle.dumps((method, duration, program, workload.options, workload.launches))
    seconds, output = pickle.loads(run_once(options, column, [sys.executable, "-P", "-m", "bench.launcher"], request))
    if wrong := workload.count_wrong(output):
        raise MeasurementError(f"{wrong} of {output.size} elements are wrong")
    return float(seconds), output


def run_case(options: Options, method: str, duration: float, case: Case, column: Column) -> float:
    seconds, output = launch(options, method, duration, case, column)
    if column.producer:
        _, from_source = launch(options, method, 0, case, replace(column, producer=()))
        if output.tobytes() != from_source.tobytes():
            raise MeasurementError("the output is right, but has other bits than from source")
    return seconds


def case_measure(options: Options, case: Case) -> Measure:
    def take_limit() -> float:
        workload = make_workload(case, options.scale)
        return limits.least_time(options.limits_program, options.duration, case.name, workload)

    take = functools.partial(run_case, options, "median_time", options.duration, case)
    return Measure(
        case.name, "ms", take, take_limit if case.name in limits.MEMORY_BOUND | limits.COMPUTE_BOUND else None
    )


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


def recording(options: Options, column: Column, trace: Path) -> list[str]:
    vendors = Path(column.variables["OCL_ICD_VENDORS"])
    driver = min(vendors.glob("*.icd"), default=vendors)
    return [str(options.refcl_program), "record", "--driver", str(driver), "-o", str(trace), "--"]


def run_growth(options: Options, name: str, factor: int, column: Column) -> Cost:
    size = str(math.ceil(USUAL_SIZES[name] * factor * options.scale))
    if name in growth.SHAPES:
        command = [sys.executable, "-P", "-m", "bench.growth", name, size]
    else:
        command = [str(options.overheads_program), name, size, str(options.duration)]
    if name.startswith("checked_"):
        column = replace(column, variables={"REFCL_CHECK": "command-race,host-pointer"} | column.variables)
    with tempfile.TemporaryDirectory() as folder:
        if name.startswith("recorded_"):
            command = recording(options, column, Path(folder, "growth.trace")) + command
        return Cost(*map(float, run_once(options, column, command).split()))


def growth_measures(options: Options, name: str) -> list[Measure]:
    """The rows for time and for memory share a run."""
    costs: dict[tuple[int, int], Cost] = {}

    def take(field: str, factor: int, column: Column) -> float:
        key = (factor, id(column))
        if key not in costs:
            costs[key] = run_growth(options, name, factor, column)
        return float(getattr(costs[key], field))

    rows = [(name, "ms", "seconds")]
    if name in GROWTH_WITH_MEMORY:
        rows.append((f"{name}_memory", "MiB", "peak_bytes"))
    return [
        Measure(f"growth/{row}_x{factor}", unit, functools.partial(take, field, factor))
        for row, unit, field in rows
        for factor in (1, 10)
    ]


def all_measures(options: Options) -> dict[str, list[Measure]]:
    """In groups, each of which gets a geometric mean."""
    bind = functools.partial
    kernels = {case.name: case for case in kernel_cases()}
    return {
        "kernels": [case_measure(options, case) for case in kernels.values()],
        "applications": [
            *(case_measure(options, case) for case in clblast_cases()),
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
        "growth": [measure for name in USUAL_SIZES for measure in growth_measures(options, name)],
        "memory": [Measure("memory/peak", "MiB", bind(peak_memory, options))],
        "idle": [
            Measure("idle/processor_time", "ms", bind(run_case, options, "idle_time", 1, kernels["arithmetic/hash32"]))
        ],
    }
