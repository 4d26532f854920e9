"""Cases for kernels/stencils.cl."""

import numpy as np

from bench.workload import Array, Image, Launch, Problem, Workload

# An image is compared in its normalized values, and a byte may round either way.
ONE_STEP = 1 / 255


def neighbours(grid: Array, radius: int) -> list[Array]:
    """The grid, shifted by each offset within the radius, row by row, with clamped edges."""
    n, offsets = len(grid), range(2 * radius + 1)
    padded = np.pad(grid, [(radius, radius)] * 2 + [(0, 0)] * (grid.ndim - 2), mode="edge")
    return [padded[dy : dy + n, dx : dx + n] for dy in offsets for dx in offsets]


def jacobi(problem: Problem) -> Workload:
    n = problem.size(2048, exponent=2)
    grid = problem.reals(n, n)
    launch = Launch("jacobi", (n, n), (16, 16), [np.zeros_like(grid), grid, np.int32(n)])
    return Workload([launch], np.mean(neighbours(grid, 1)[1::2], axis=0), 1e-6)


def convolve(problem: Problem) -> Workload:
    n = problem.size(1024, exponent=2)
    grid, weights = problem.reals(n, n), problem.reals(25)
    launch = Launch("convolve", (n, n), (16, 16), [np.zeros_like(grid), grid, weights, np.int32(2), np.int32(n)])
    return Workload([launch], np.einsum("t,tyx->yx", weights, np.stack(neighbours(grid, 2))), 1e-5)


def median(problem: Problem) -> Workload:
    n = problem.size(1024, exponent=2)
    grid = problem.integers(n, n, below=256, dtype=np.uint8)
    launch = Launch("median", (n, n), None, [np.zeros_like(grid), grid, np.int32(n)])
    return Workload([launch], np.median(neighbours(grid, 1), axis=0))


def image_blur(problem: Problem) -> Workload:
    n = problem.size(512, exponent=2)
    pixels = problem.integers(n, n, 4, below=256, dtype=np.uint8)
    launch = Launch("image_blur", (n, n), None, [Image(np.zeros_like(pixels)), Image(pixels)])
    return Workload([launch], np.mean(neighbours(pixels, 1), axis=0) / 255, ONE_STEP)


def image_rotate(problem: Problem) -> Workload:
    n = problem.size(1024, exponent=2)
    pixels = problem.integers(n, n, 4, below=256, dtype=np.uint8)
    cosine, sine = np.float32(0.8), np.float32(0.6)
    middle = (n - 1) / 2
    dy, dx = np.indices((n, n)) - middle
    x, y = middle + cosine * dx - sine * dy, middle + sine * dx + cosine * dy
    expected = np.zeros(pixels.shape)
    for row in (np.floor(y), np.floor(y) + 1):
        for column in (np.floor(x), np.floor(x) + 1):
            weight = (1 - abs(y - row)) * (1 - abs(x - column))
            expected += weight[..., None] * pixels[row.clip(0, n - 1).astype(int), column.clip(0, n - 1).astype(int)]
    launch = Launch("image_rotate", (n, n), (16, 16), [Image(np.zeros_like(pixels)), Image(pixels), cosine, sine])
    return Workload([launch], expected / 255, ONE_STEP)


CASES = [jacobi, convolve, median, image_blur, image_rotate]
