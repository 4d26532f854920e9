"""Cases for kernels/streaming.cl."""

import numpy as np

from bench.workload import Launch, Problem, Workload


def saxpy(problem: Problem) -> Workload:
    n = problem.size(1 << 22)
    x, y = problem.reals(n), problem.reals(n)
    launch = Launch("saxpy", (n,), (256,), [np.zeros_like(x), x, y, np.float32(3), np.int32(n)])
    return Workload([launch], 3 * x + y, 1e-6)


def triad(problem: Problem) -> Workload:
    n = problem.size(1 << 20)
    a, b = problem.reals(n, 4), problem.reals(n, 4)
    return Workload([Launch("triad", (n,), None, [np.zeros_like(a), a, b, np.float32(3)])], a + 3 * b, 1e-6)


def grayscale(problem: Problem) -> Workload:
    n = problem.size(1 << 22)
    rgb = problem.integers(n, 3, below=256, dtype=np.uint8)
    return Workload([Launch("grayscale", (n,), None, [np.zeros(n, np.uint8), rgb])], rgb @ [77, 150, 29] >> 8)


CASES = [saxpy, triad, grayscale]
