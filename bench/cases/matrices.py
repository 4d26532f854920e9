"""Cases for kernels/matrices.cl."""

import numpy as np

from bench.workload import Launch, Problem, Workload


def matmul(problem: Problem, kernel: str) -> Workload:
    n = problem.size(512, exponent=3)
    a, b = problem.reals(n, n), problem.reals(n, n)
    return Workload([Launch(kernel, (n, n), (16, 16), [np.zeros_like(a), a, b, np.int32(n)])], a @ b, 1e-5)


def matmul_naive(problem: Problem) -> Workload:
    return matmul(problem, "matmul_naive")


def matmul_tiled(problem: Problem) -> Workload:
    return matmul(problem, "matmul_tiled")


def transpose(problem: Problem) -> Workload:
    n = problem.size(2048, exponent=2)
    a = problem.reals(n, n)
    return Workload([Launch("transpose", (n, n), (16, 16), [np.zeros_like(a), a, np.int32(n)])], a.T)


def spmv(problem: Problem) -> Workload:
    n = problem.size(1 << 17)
    row_start = np.cumsum(np.append(0, 1 + problem.integers(n, below=32, dtype=int)), dtype=np.int32)
    columns = problem.integers(row_start[-1], below=n, dtype=np.int32)
    values, x = problem.reals(row_start[-1]), problem.reals(n)
    launch = Launch("spmv", (n,), (128,), [np.zeros_like(x), row_start, columns, values, x])
    return Workload([launch], np.add.reduceat(values * x[columns], row_start[:-1]), 1e-5)


def gather(problem: Problem) -> Workload:
    n = problem.size(1 << 21)
    table, indices = problem.reals(n), problem.integers(n, below=n, dtype=np.uint32)
    return Workload([Launch("gather", (n,), None, [np.zeros_like(table), table, indices])], table[indices])


CASES = [matmul_naive, matmul_tiled, transpose, spmv, gather]
