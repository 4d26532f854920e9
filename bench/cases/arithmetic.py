"""Cases for kernels/arithmetic.cl."""

import math

import numpy as np

from bench.workload import Launch, Problem, Workload

ROUNDS = 32


def nbody(problem: Problem) -> Workload:
    n = problem.size(4096, exponent=2)
    bodies = problem.reals(n, 4) * np.array([1, 1, 1, 1 / n], np.float32)
    expected = np.zeros((n, 4))
    for i, body in enumerate(bodies):
        d = bodies[:, :3] - body[:3]
        expected[i, :3] = bodies[:, 3] * (np.einsum("jk,jk->j", d, d) + 0.01) ** -1.5 @ d
    launch = Launch("nbody", (n,), (min(n, 256),), [np.zeros_like(bodies), bodies, np.int32(n)])
    return Workload([launch], expected, 1e-4)


def black_scholes(problem: Problem) -> Workload:
    n, rate, volatility = problem.size(1 << 20), np.float32(0.02), np.float32(0.3)
    prices, strikes = problem.reals(2, n, low=5, high=50)
    years = problem.reals(n, low=0.25, high=10)
    spread = volatility * np.sqrt(years, dtype=float)
    d = (np.log(prices / strikes) + (rate + volatility**2 / 2) * years) / spread
    cdf = np.vectorize(lambda x: math.erfc(-x / math.sqrt(2)) / 2)
    launch = Launch("black_scholes", (n,), (256,), [np.zeros_like(prices), prices, strikes, years, rate, volatility])
    return Workload([launch], prices * cdf(d) - strikes * np.exp(-rate * years) * cdf(d - spread), 1e-4)


def box_muller(problem: Problem) -> Workload:
    n = problem.size(1 << 20)
    uniforms = problem.reals(n, 2, low=1e-6)
    u, v = uniforms.T.astype(float)
    normals = np.sqrt(-2 * np.log(u)) * np.exp(2j * np.pi * v)
    return Workload([Launch("box_muller", (n,), None, [np.zeros_like(uniforms), uniforms])], normals.view(float), 1e-5)


def tone_map(problem: Problem) -> Workload:
    n = problem.size(1 << 20)
    light = problem.reals(n, high=4)
    launch = Launch("tone_map", (n,), None, [np.zeros_like(light), light, np.float32(2.2)])
    return Workload([launch], np.tanh(light, dtype=float) ** (1 / 2.2), 1e-5)


def haversine(problem: Problem) -> Workload:
    n, latitude, longitude = problem.size(1 << 19), np.float64(0.9), np.float64(0.2)
    latitudes, longitudes = problem.reals(2, n, low=-1.5, high=1.5, dtype=float)
    north, east = np.sin((latitudes - latitude) / 2), np.sin((longitudes - longitude) / 2)
    angles = 2 * np.arcsin(np.sqrt(north**2 + np.cos(latitudes) * np.cos(latitude) * east**2))
    launch = Launch("haversine", (n,), (256,), [np.zeros(n), latitudes, longitudes, latitude, longitude])
    return Workload([launch], angles, 1e-13)


def softplus(problem: Problem) -> Workload:
    n = problem.size(1 << 20)
    x = problem.reals(n, low=-10, high=10, dtype=float)
    return Workload([Launch("softplus", (n,), None, [np.zeros(n), x])], np.logaddexp(0, x), 1e-14)


def hash32(problem: Problem) -> Workload:
    n = problem.size(1 << 20)
    h = np.arange(n, dtype=np.uint32)
    for step in range(ROUNDS):
        h *= np.uint32(0xCC9E2D51)
        h = (h << np.uint32(15) | h >> np.uint32(17)) + np.uint32(step)
        h ^= h >> np.uint32(13)
    return Workload([Launch("hash32", (n,), (256,), [np.zeros_like(h), np.int32(ROUNDS)])], h)


def hash64(problem: Problem) -> Workload:
    n = problem.size(1 << 20)
    h = np.arange(n, dtype=np.uint64)
    for step in range(ROUNDS):
        h = (h ^ h >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9) + np.uint64(step)
    return Workload([Launch("hash64", (n,), (256,), [np.zeros_like(h), np.int32(ROUNDS)])], h)


def lehmer(problem: Problem) -> Workload:
    n = problem.size(1 << 16)
    states = np.arange(1, n + 1) * pow(48271, ROUNDS, 2**31 - 1) % (2**31 - 1)
    return Workload([Launch("lehmer", (n,), (256,), [np.zeros_like(states), np.int32(ROUNDS)])], states)


CASES = [nbody, black_scholes, box_muller, tone_map, haversine, softplus, hash32, hash64, lehmer]
