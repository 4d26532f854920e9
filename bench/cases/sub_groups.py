"""Cases for kernels/sub_groups.cl."""

import numpy as np

from bench.workload import Argument, Array, Launch, Problem, Workload

# Some drivers make one sub-group of a whole work-group.
GROUP = 32
ROWS_IN_GROUP = 16
LENGTH = 512
OPTIONS = "-cl-std=CL3.0"


def rows_of(problem: Problem) -> int:
    return ROWS_IN_GROUP * problem.size(256)


def by_rows(kernel: str, arguments: list[Argument], expected: Array, tolerance: float = 0) -> Workload:
    launch = Launch(kernel, (len(expected) // ROWS_IN_GROUP * GROUP,), (GROUP,), arguments)
    return Workload([launch], expected, tolerance, options=OPTIONS)


def butterfly_product(problem: Problem) -> Workload:
    matrix, vector = problem.reals(rows_of(problem), LENGTH), problem.reals(LENGTH)
    arguments: list[Argument] = [np.zeros(len(matrix), np.float32), matrix, vector, np.uint32(LENGTH)]
    return by_rows("butterfly_product", arguments, matrix.astype(float) @ vector, 1e-5)


def shuffle_sort(problem: Problem) -> Workload:
    keys = problem.integers(rows_of(problem) * LENGTH // 8, 8, below=2**32, dtype=np.uint32)
    launch = Launch("shuffle_sort", (keys.size,), (128,), [np.zeros_like(keys), keys])
    return Workload([launch], np.sort(keys), options=OPTIONS)


def ballot_compact(problem: Problem) -> Workload:
    values, limit = problem.integers(rows_of(problem), LENGTH, below=1000, dtype=np.uint32), 400
    kept_first = np.take_along_axis(values, np.argsort(values >= limit, kind="stable"), axis=1)
    arguments: list[Argument] = [np.zeros_like(values), values, np.uint32(LENGTH), np.uint32(limit)]
    return by_rows("ballot_compact", arguments, np.where(kept_first < limit, kept_first, 0))


def row_scan(problem: Problem) -> Workload:
    values = problem.integers(rows_of(problem), LENGTH, below=1000, dtype=np.uint32)
    return by_rows("row_scan", [np.zeros_like(values), values, np.uint32(LENGTH)], values.cumsum(axis=1))


CASES = [butterfly_product, shuffle_sort, ballot_compact, row_scan]
