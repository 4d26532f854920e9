"""Programs that grow in one direction each, and the time from their source to the results of all their kernels.

As a program, it times one of them on the only driver that the loader offers: `growth SHAPE SIZE` prints the seconds,
and the process's peak memory in bytes.
"""

import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import numpy.typing as npt

ITEMS = 64
# The buffer has two rows of ITEMS values, which kernels write, and then this many that they only read.
TABLE_SIZE = 997
# Slow builds are timed once.
SECONDS_TO_REPEAT = 1.0
REPEATS = 5


Values = npt.NDArray[np.uint32]


@dataclass(frozen=True)
class Statement:
    """One for each number: its source, and what it makes of x."""

    write: Callable[[int], str]
    apply: Callable[[int, Values], Values]


@dataclass(frozen=True)
class Shape:
    # Lays statements out as a program whose kernels, run in order, apply them in order.
    write: Callable[[list[str]], str]
    statement: Statement
    usual_size: int


def kernel(index: int, body: str) -> str:
    return (
        f"kernel void k{index}(global uint* values) {{\n"
        f"  uint x = values[get_global_id(0)];\n{body}  values[get_global_id(0)] = x;\n}}\n"
    )


def many_kernels(statements: list[str]) -> str:
    return "".join(kernel(index, text) for index, text in enumerate(statements))


def many_functions(statements: list[str]) -> str:
    functions = (
        f"uint f{index}(global uint* values, uint x) {{\n{text}  return x;\n}}\n"
        for index, text in enumerate(statements)
    )
    return "".join(functions) + kernel(0, "".join(f"  x = f{index}(values, x);\n" for index in range(len(statements))))


def long_function(statements: list[str]) -> str:
    return kernel(0, "".join(statements))


def long_loop(statements: list[str]) -> str:
    """It runs once, which the compiler cannot know."""
    return kernel(0, f"  for (uint i = 0; i < get_work_dim(); i++) {{\n{''.join(statements)}  }}\n")


def write_branch(number: int) -> str:
    """The store keeps the branch from becoming a select."""
    taken = f"x = x * {2 * number + 3}u + (x >> 7); values[{ITEMS} + get_global_id(0)] = x;"
    return f"  if (x & {1 << number % 13}u) {{ {taken} }} else x ^= (x << 3) + {number}u;\n"


def apply_branch(number: int, x: Values) -> Values:
    u = np.uint32
    return np.where(x & u(1 << number % 13), x * u(2 * number + 3) + (x >> u(7)), x ^ ((x << u(3)) + u(number)))


def write_accesses(number: int) -> str:
    entry = f"values[i + {2 * ITEMS + number % TABLE_SIZE}]"
    return f"    values[{ITEMS} + get_global_id(0)] = x = x * {2 * number + 3}u + {entry};\n"


def apply_accesses(number: int, x: Values) -> Values:
    return x * np.uint32(2 * number + 3) + np.uint32(2 * ITEMS + number % TABLE_SIZE)


BRANCH = Statement(write_branch, apply_branch)
SHAPES = {
    "kernels": Shape(many_kernels, BRANCH, 20),
    "functions": Shape(many_functions, BRANCH, 100),
    "statements": Shape(long_function, BRANCH, 300),
    "accesses": Shape(long_loop, Statement(write_accesses, apply_accesses), 75),
}


def peak_bytes() -> int:
    """getrusage would include the peak of the process that started this one."""
    words = Path("/proc/self/status").read_text().split()
    return int(words[words.index("VmHWM:") + 1]) * 1024


def cost(shape: Shape, size: int) -> tuple[float, int]:
    import pyopencl as cl  # Loads the driver, which the benchmark's own process must not.

    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)

    def build_and_run(numbers: range) -> float:
        source = shape.write([shape.statement.write(number) for number in numbers])
        values = np.arange(2 * ITEMS + TABLE_SIZE, dtype=np.uint32)
        expected = values[:ITEMS].copy()
        buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)

        start = time.perf_counter()
        kernels = cl.Program(context, source).build().all_kernels()
        for each in sorted(kernels, key=lambda each: int(each.function_name[1:])):
            each.set_arg(0, buffer)
            cl.enqueue_nd_range_kernel(queue, each, (ITEMS,), None)
        cl.enqueue_copy(queue, values, buffer)
        seconds = time.perf_counter() - start

        for number in numbers:
            expected = shape.statement.apply(number, expected)
        if not np.array_equal(values[:ITEMS], expected):
            sys.exit("the result is wrong")
        return seconds

    build_and_run(range(1))
    times = [build_and_run(range(1, 1 + size))]
    peak = peak_bytes()  # Before the repeats, whose number varies.
    while len(times) < REPEATS and sum(times) < SECONDS_TO_REPEAT:
        first = 1 + len(times) * size  # No cache has seen these statements.
        times.append(build_and_run(range(first, first + size)))
    return statistics.median(times), peak


if __name__ == "__main__":
    print(*cost(SHAPES[sys.argv[1]], int(sys.argv[2])))
