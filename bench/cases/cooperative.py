"""Cases for kernels/cooperative.cl."""

import numpy as np

from bench.workload import Launch, Local, Problem, Workload

GROUP = 256
SCRATCH = Local(4 * GROUP)


def reduce(problem: Problem) -> Workload:
    n = problem.size(1 << 21)
    values = problem.reals(n // GROUP, GROUP)
    launch = Launch("reduce", (n,), (GROUP,), [np.zeros(n // GROUP, np.float32), values, SCRATCH])
    return Workload([launch], values.sum(axis=1), 1e-5)


def dot_product(problem: Problem) -> Workload:
    items = problem.size(1 << 16)
    a, b = problem.reals(64, items // GROUP, GROUP), problem.reals(64, items // GROUP, GROUP)
    launch = Launch("dot_product", (items,), (GROUP,), [np.zeros(items // GROUP, np.float32), a, b, np.uint32(a.size)])
    return Workload([launch], (a * b).sum(axis=(0, 2), dtype=float), 1e-5)


def scan(problem: Problem) -> Workload:
    n = problem.size(1 << 20)
    values = problem.integers(n // GROUP, GROUP, below=1000, dtype=np.int32)
    return Workload([Launch("scan", (n,), (GROUP,), [np.zeros_like(values), values, SCRATCH])], values.cumsum(axis=1))


def bitonic_sort(problem: Problem) -> Workload:
    n = problem.size(1 << 18)
    keys = problem.integers(n // GROUP, GROUP, below=1 << 32, dtype=np.uint32)
    return Workload([Launch("bitonic_sort", (n,), (GROUP,), [np.zeros_like(keys), keys, SCRATCH])], np.sort(keys))


def histogram(problem: Problem) -> Workload:
    items = problem.size(1 << 16)
    data = problem.integers(64 * items, below=256, dtype=np.uint8)
    bins = np.zeros(256, np.uint32)
    clear = Launch("clear", (256,), None, [bins])
    count = Launch("histogram", (items,), (GROUP,), [bins, data, np.uint32(data.size)])
    return Workload([clear, count], np.bincount(data, minlength=256))


CASES = [reduce, dot_product, scan, bitonic_sort, histogram]
