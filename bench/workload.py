"""A kernel case as plain data, which is made once and handed to a process for each driver."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Local:
    """A `local` pointer argument."""

    size: int


@dataclass(frozen=True)
class Image:
    """A 2D image argument of normalized RGBA bytes."""

    pixels: Array


# An array becomes a buffer.
Argument = Array | Image | Local | np.generic


@dataclass(frozen=True)
class Launch:
    """The first argument is the kernel's output."""

    kernel: str
    global_size: tuple[int, ...]
    local_size: tuple[int, ...] | None
    arguments: list[Argument]

    @property
    def output(self) -> Argument:
        return self.arguments[0]


@dataclass(frozen=True)
class Routine:
    """A call of CLBlast's C interface, less its last two arguments: the queue and the event."""

    name: str
    output: Array
    arguments: list[Argument]


@dataclass(frozen=True)
class Workload:
    """Launches that give the same result however often they are repeated."""

    launches: Sequence[Launch | Routine]
    expected: Array
    # Both absolute and relative.
    tolerance: float = 0
    # The share of elements that may differ, where a rounding that OpenCL leaves open decides a branch.
    outliers: float = 0
    # For the build.
    options: str = ""

    def count_wrong(self, output: Array) -> int:
        actual, expected = output.reshape(self.expected.shape), self.expected
        close = np.isclose(actual, expected, self.tolerance, self.tolerance) if self.tolerance else actual == expected
        wrong = int(np.count_nonzero(~close))
        return wrong if wrong > self.outliers * expected.size else 0


class Problem:
    """The sizes and the seeded input of one case."""

    def __init__(self, scale: float) -> None:
        self.scale = scale
        self.random = np.random.default_rng(1)

    def size(self, full: int, exponent: int = 1) -> int:
        """A power of two near `full`, scaled so that the work, which grows as size**exponent, follows the scale."""
        least = 256 if exponent == 1 else 16
        return max(least, 1 << max(0, round(math.log2(full * self.scale ** (1 / exponent)))))

    def reals(self, *shape: int, low: float = 0, high: float = 1, dtype: DTypeLike = np.float32) -> Array:
        return self.random.uniform(low, high, shape).astype(dtype)

    def integers(self, *shape: int, below: int, dtype: DTypeLike) -> Array:
        return self.random.integers(below, size=shape).astype(dtype)
