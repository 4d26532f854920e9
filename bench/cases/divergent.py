"""Cases for kernels/divergent.cl."""

import numpy as np

from bench.workload import Launch, Problem, Workload


def mandelbrot(problem: Problem) -> Workload:
    n, limit = problem.size(512, exponent=2), 256
    y, x = np.indices((n, n)).reshape(2, -1)
    c = 3 * x / n - 2 + 1j * (3 * y / n - 1.5)
    counts, alive, z = np.zeros(n * n, np.int32), np.arange(n * n), np.zeros_like(c)
    for _ in range(limit):
        counts[alive] += 1
        z = z * z + c[alive]
        inside = z.real**2 + z.imag**2 <= 4
        alive, z = alive[inside], z[inside]
    launch = Launch("mandelbrot", (n, n), (16, 16), [np.zeros_like(counts), np.int32(n), np.int32(limit)])
    return Workload([launch], counts, outliers=0.005)


def collatz(problem: Problem) -> Workload:
    n = problem.size(1 << 17)
    steps, alive = np.zeros(n, np.uint32), np.arange(1, n)
    values = alive + 1
    while alive.size:
        steps[alive] += 1
        values = np.where(values & 1, 3 * values + 1, values >> 1)
        alive, values = alive[values != 1], values[values != 1]
    return Workload([Launch("collatz", (n,), (64,), [np.zeros_like(steps)])], steps)


def binary_search(problem: Problem) -> Workload:
    n = problem.size(1 << 18)
    keys, table = problem.integers(2, n, below=1 << 32, dtype=np.uint32)
    table.sort()
    launch = Launch("binary_search", (n,), (256,), [np.zeros(n, np.int32), keys, table, np.int32(n)])
    return Workload([launch], np.searchsorted(table, keys))


def ray_cast(problem: Problem) -> Workload:
    n = problem.size(512, exponent=2)
    spheres = (problem.reals(64, 4) * [4, 4, 2, 0.2] + [-2, -2, 4, 0.1]).astype(np.float32)
    y, x = np.indices((n, n)) / n - 0.5
    rays = np.dstack([x, y, np.ones_like(x)]) / np.sqrt(x * x + y * y + 1)[..., None]
    depths = np.full((n, n), np.inf)
    for sphere in spheres.astype(float):
        along = rays @ sphere[:3]
        discriminant = along**2 - sphere[:3] @ sphere[:3] + sphere[3] ** 2
        depths = np.minimum(depths, np.where(discriminant < 0, np.inf, along - np.sqrt(abs(discriminant))))
    launch = Launch("ray_cast", (n, n), (8, 8), [np.zeros((n, n), np.float32), spheres, np.int32(64), np.int32(n)])
    return Workload([launch], np.where(np.isinf(depths), 0, depths), 1e-3, outliers=0.001)


CASES = [mandelbrot, collatz, binary_search, ray_cast]
