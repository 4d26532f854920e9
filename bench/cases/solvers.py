"""Cases for kernels/solvers.cl."""

import numpy as np

from bench.workload import Launch, Problem, Workload


def product_in_place(problem: Problem) -> Workload:
    n = problem.size(512, exponent=3)
    a, b = problem.reals(2, n, n)
    launch = Launch("product_in_place", (n, n), (min(n, 32), 8), [np.zeros_like(a), a, b, np.int32(n)])
    return Workload([launch], a @ b, 1e-5)


def gram_matrix(problem: Problem) -> Workload:
    n = problem.size(256, exponent=3)
    a = problem.reals(n, n)
    launch = Launch("gram_matrix", (n, n), (min(n, 32), 8), [np.zeros_like(a), a, np.int32(n)])
    return Workload([launch], a @ a.T, 1e-5)


def cell_forces(problem: Problem) -> Workload:
    cells = problem.size(2048)
    particles = problem.reals(cells, 48, 4)
    apart = particles[:, None, :, :3] - particles[:, :, None, :3]
    pulls = (particles[:, None, :, 3] / ((apart**2).sum(axis=3) + 0.5))[..., None]
    expected = np.concatenate([pulls * apart, pulls], axis=3).sum(axis=2)
    return Workload(
        [Launch("cell_forces", (64 * cells,), (64,), [np.zeros_like(particles), particles])], expected, 1e-4
    )


def eliminate(problem: Problem) -> Workload:
    n = problem.size(512, exponent=3)
    start = problem.reals(n, n) / np.float32(n)
    a, expected = np.zeros_like(start), start.astype(float)
    launches = [Launch("copy", (n * n,), None, [a, start])]
    for pivot in range(n - 1):
        launches.append(Launch("eliminate", (n, n), None, [a, np.int32(n), np.int32(pivot)]))
        expected[pivot + 1 :, pivot + 1 :] -= np.outer(expected[pivot + 1 :, pivot], expected[pivot, pivot + 1 :])
    return Workload(launches, expected, 1e-6)


def factor_blocks(problem: Problem) -> Workload:
    count, side = problem.size(2048), 16
    blocks = problem.reals(count, side, side) + side * np.eye(side, dtype=np.float32)
    expected = blocks.astype(float)
    for step in range(side - 1):
        below = expected[:, step + 1 :]
        below[:, :, step] /= expected[:, step, step, None]
        below[:, :, step + 1 :] -= below[:, :, step, None] * expected[:, None, step, step + 1 :]
    launch = Launch("factor_blocks", (count * side,), (side,), [np.zeros_like(blocks), blocks])
    return Workload([launch], expected, 1e-5)


def smooth(problem: Problem) -> Workload:
    n = problem.size(2048, exponent=2)
    values = problem.reals(n, n)
    across = (values[:, :-2] + 2 * values[:, 1:-1] + values[:, 2:]) / 4
    expected = np.pad((across[:-2] + 2 * across[1:-1] + across[2:]) / 4, 1)
    launch = Launch("smooth", (n, n), (min(n, 32), 8), [np.zeros_like(values), values, np.int32(n)])
    return Workload([launch], expected, 1e-5)


def sweep_rows(problem: Problem) -> Workload:
    n = problem.size(1024, exponent=2)
    values = problem.reals(n, n)
    expected = values.astype(float)
    for i in range(1, n):
        expected[:, i] -= expected[:, i - 1] / 2
    return Workload(
        [Launch("sweep_rows", (n,), (min(n, 256),), [np.zeros_like(values), values, np.int32(n)])], expected, 1e-5
    )


def row_products(problem: Problem) -> Workload:
    n = problem.size(1024, exponent=2) - 8
    a, x = problem.reals(n, n), problem.reals(n)
    return Workload([Launch("row_products", (512,), (128,), [np.zeros_like(x), a, x, np.uint32(n)])], a @ x, 1e-5)


def diffuse(problem: Problem) -> Workload:
    n = problem.size(1024, exponent=2)
    grid = problem.reals(n, n)
    wide = np.pad(grid, 1, mode="edge")
    expected = grid / 2 + (wide[1:-1, :-2] + wide[1:-1, 2:] + wide[:-2, 1:-1] + wide[2:, 1:-1]) / 8
    return Workload([Launch("diffuse", (n * n,), (256,), [np.zeros_like(grid), grid, np.int32(n)])], expected, 1e-6)


def neighbours(problem: Problem) -> Workload:
    n = problem.size(1024, exponent=2)
    grid, before = problem.reals(n, n), np.maximum(np.arange(n, dtype=np.int32) - 1, 0)
    launch = Launch("neighbours", (n * n,), (256,), [np.zeros_like(grid), grid, before, np.int32(n)])
    return Workload([launch], grid - (grid[:, before] + grid[before]) / 2, 1e-6)


def sum_fields(problem: Problem) -> Workload:
    cells = problem.reals(problem.size(1 << 19), 20)
    expected = cells[:, ::6].sum(axis=1)
    return Workload([Launch("sum_fields", (len(cells),), (64,), [np.zeros_like(expected), cells])], expected, 1e-6)


def tally(problem: Problem) -> Workload:
    values, bins = problem.reals(problem.size(1 << 18)), np.zeros(9, np.uint32)
    launches = [Launch("clear", bins.shape, None, [bins]), Launch("tally", values.shape, (64,), [bins, values])]
    return Workload(launches, np.bincount((8 * values * values).astype(int), minlength=len(bins)))


CASES = [
    product_in_place,
    gram_matrix,
    cell_forces,
    eliminate,
    factor_blocks,
    smooth,
    sweep_rows,
    row_products,
    diffuse,
    neighbours,
    sum_fields,
    tally,
]
