"""Cases for kernels/numerical.cl."""

import numpy as np

from bench.workload import Array, Launch, Problem, Workload


def gemm_blocked(problem: Problem) -> Workload:
    n = problem.size(512, exponent=3)
    a, b = problem.reals(2, n, n)
    group = (min(n // 8, 8), min(n // 4, 8))
    return Workload(
        [Launch("gemm_blocked", (n // 8, n // 4), group, [np.zeros_like(a), a, b, np.int32(n)])], a @ b, 1e-5
    )


def gemv(problem: Problem) -> Workload:
    items, columns = problem.size(2048), 2000
    rows = items - 48
    a, x = problem.reals(rows, columns), problem.reals(columns)
    launch = Launch("gemv", (items,), (256,), [np.zeros(rows, np.float32), a, x, np.int32(rows), np.int32(columns)])
    return Workload([launch], a @ x, 1e-5)


def heat3d(problem: Problem) -> Workload:
    n, rate = problem.size(128, exponent=3), np.float64(0.1)
    u = problem.reals(n, n, n, dtype=float)
    change = sum(np.roll(u, step, axis) - u for axis in range(3) for step in (-1, 1))
    expected = u + rate * change * np.pad(np.ones((n - 2,) * 3), 1)
    return Workload(
        [Launch("heat3d", (n, n, n), (16, 4, 2), [np.zeros_like(u), u, rate, np.int32(n)])], expected, 1e-14
    )


def fft(problem: Problem) -> Workload:
    n = problem.size(1 << 17)
    signal = problem.reals(n, 2, low=-1) / np.float32(n**0.5)
    arrays = [signal] + [np.zeros_like(signal), np.zeros_like(signal)] * n.bit_length()
    launches = [
        Launch("fft_pass", (n // 2,), (64,), [arrays[step + 1], arrays[step], np.int32(1 << step)])
        for step in range(n.bit_length() - 1)
    ]
    return Workload(launches, np.fft.fft(signal @ [1, 1j]).view(float), 1e-5)


def monte_carlo(problem: Problem) -> Workload:
    n, paths, volatility = problem.size(1 << 13), 64, np.float32(0.25)
    seeds = problem.integers(n, below=1 << 32, dtype=np.uint32) | np.uint32(1)
    states, sums, drawn = seeds.copy(), np.zeros(n), np.zeros(n, int)

    def next_uniform(states: Array) -> Array:
        states ^= states << np.uint32(13)
        states ^= states >> np.uint32(17)
        states ^= states << np.uint32(5)
        return np.asarray((states >> np.uint32(8)) / 2**23 - 1)

    while drawn.min() < paths:
        x, y = next_uniform(states), next_uniform(states)
        square = x * x + y * y
        taken = (square > 0) & (square < 1) & (drawn < paths)
        normals = x[taken] * np.sqrt(-2 * np.log(square[taken]) / square[taken])
        sums[taken] += np.maximum(np.exp(volatility * normals) - 1, 0)
        drawn += taken
    launch = Launch("monte_carlo", (n,), (128,), [np.zeros(n, np.float32), seeds, volatility, np.int32(paths)])
    return Workload([launch], sums / paths, 1e-5, outliers=0.001)


def biquad(problem: Problem) -> Workload:
    channels, length = 128, problem.size(1 << 14)
    signal, taps = problem.reals(channels, length, low=-1), np.array([0.2, 0.4, 0.2, -0.4, 0.2], np.float32)
    x, y = np.pad(signal.T, [(2, 0), (0, 0)]), np.zeros((length + 2, channels))
    for t in range(2, length + 2):
        y[t] = taps[2::-1] @ x[t - 2 : t + 1] - taps[:2:-1] @ y[t - 2 : t]
    launch = Launch("biquad", (channels,), (1,), [np.zeros_like(signal), signal, taps, np.int32(length)])
    return Workload([launch], y[2:].T, 1e-5)


CASES = [gemm_blocked, gemv, heat3d, fft, monte_carlo, biquad]
