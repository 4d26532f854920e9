"""Cases for kernels/processing.cl."""

import hashlib

import numpy as np

from bench.cases.stencils import neighbours
from bench.workload import Argument, Launch, Local, Problem, Workload

GROUP = 128


def kmeans(problem: Problem) -> Workload:
    n, k = problem.size(1 << 18), 40
    # Whole coordinates make each distance exact, and so the choice between near ties.
    points = problem.integers(n, 3, below=1000, dtype=np.float32)
    clusters = np.zeros(k, [("centre", np.float32, 3), ("members", np.int32)])
    clusters["centre"], clusters["members"] = points[:k], problem.integers(k, below=10, dtype=int)
    (alive,) = clusters["members"].nonzero()
    distances = np.stack([((points - centre) ** 2).sum(axis=1) for centre in clusters["centre"][alive]])
    expected = np.column_stack([alive[distances.argmin(axis=0)], distances.min(axis=0).view(np.int32)])
    launch = Launch("kmeans", (n,), (256,), [np.zeros((n, 2), np.int32), points, clusters, np.int32(k), np.uint32(n)])
    return Workload([launch], expected)


def sobel(problem: Problem) -> Workload:
    n = problem.size(1024, exponent=2)
    pixels = problem.integers(n, n, 4, below=128, dtype=np.uint8)
    weights, around = np.outer([1, 2, 1], [-1, 0, 1]).astype(np.int16), np.stack(neighbours(pixels, 1))
    across, down = (np.einsum("t,tyxc->yxc", w.ravel(), around) for w in (weights, weights.T))
    expected = np.pad(
        np.minimum(np.hypot(across, down, dtype=float).round(), 255)[1:-1, 1:-1], [(1, 1), (1, 1), (0, 0)]
    )
    launch = Launch("sobel", (n, n), (16, 16), [np.zeros_like(pixels), pixels, np.uint32(n), np.uint32(n)])
    return Workload([launch], expected)


def sha256(problem: Problem) -> Workload:
    n = problem.size(1 << 16)
    messages = problem.integers(n, 32, below=256, dtype=np.uint8)
    primes = np.array([p for p in range(2, 312) if all(p % divisor for divisor in range(2, p))], float)
    constants = (np.append(np.sqrt(primes[:8]), np.cbrt(primes)) % 1 * 2**32).astype(np.uint32)
    digests = b"".join(hashlib.sha256(message.tobytes()).digest() for message in messages)
    launch = Launch("sha256", (n,), (64,), [np.zeros((n, 8), np.uint32), messages, constants])
    return Workload([launch], np.frombuffer(digests, ">u4"))


def softmax(problem: Problem) -> Workload:
    rows, length = problem.size(2048), 1000
    logits = problem.reals(rows, length, low=-4, high=4)
    powers = np.exp(logits, dtype=float)
    arguments: list[Argument] = [np.zeros_like(logits), logits, Local(4 * GROUP), np.int32(length)]
    return Workload([Launch("softmax", (rows * GROUP,), (GROUP,), arguments)], powers / powers.sum(1)[:, None], 1e-7)


def rms_norm(problem: Problem) -> Workload:
    rows, length = problem.size(2048), 768
    values, weights = problem.reals(rows, length, low=-1), problem.reals(length, dtype=np.float16)
    expected = values * weights / np.sqrt(np.mean(values**2, axis=1, keepdims=True, dtype=float) + 1e-6)
    arguments: list[Argument] = [np.zeros_like(values), values, weights, Local(4 * GROUP), np.int32(length)]
    return Workload([Launch("rms_norm", (rows * GROUP,), (GROUP,), arguments)], expected, 1e-5, options="-cl-std=CL3.0")


def string_search(problem: Problem) -> Workload:
    n, pattern = problem.size(1 << 21), np.frombuffer(b"gattaca", np.uint8)
    text = problem.random.choice(np.frombuffer(b"acgtACGT", np.uint8), n)
    windows = np.lib.stride_tricks.sliding_window_view(text | 32, len(pattern))
    arguments: list[Argument] = [np.zeros(len(windows), np.uint8), text, pattern, np.uint32(len(pattern)), np.uint32(n)]
    return Workload([Launch("string_search", (n,), (256,), arguments)], (windows == pattern).all(axis=1))


def scatter_edges(problem: Problem) -> Workload:
    n = problem.size(1 << 19)
    edges, vertices = problem.integers(n, 2, below=n // 8, dtype=np.uint32), np.zeros((n // 8, 2), np.uint32)
    lowest = np.full(n // 8, 2**32 - 1)
    np.minimum.at(lowest, edges[:, 1], edges[:, 0])
    launches = [
        Launch("forget_edges", (n // 8,), None, [vertices]),
        Launch("scatter_edges", (n,), None, [vertices, edges]),
    ]
    return Workload(launches, np.column_stack([np.bincount(edges[:, 1], minlength=n // 8), lowest]))


CASES = [kmeans, sobel, sha256, softmax, rms_norm, string_search, scatter_edges]
