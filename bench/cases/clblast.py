"""Routines of CLBlast, which brings its own kernels and chooses their parameters by the device."""

import numpy as np

from bench.workload import Argument, Array, Problem, Routine, Workload

ROW_MAJOR, AS_IT_IS = np.int32(101), np.int32(111)
ONE, ZERO = np.float32(1), np.float32(0)
size_t = np.uint64


def operand(array: Array) -> list[Argument]:
    """The buffer, its offset, and the length of a matrix's row or the step of a vector."""
    return [array, size_t(0), size_t(array[0].size)]


def sgemm(problem: Problem) -> Workload:
    n = problem.size(512, exponent=3)
    a, b, c = problem.reals(3, n, n)
    shape: list[Argument] = [ROW_MAJOR, AS_IT_IS, AS_IT_IS, size_t(n), size_t(n), size_t(n)]
    return Workload([Routine("Sgemm", c, [*shape, ONE, *operand(a), *operand(b), ZERO, *operand(c)])], a @ b, 1e-5)


def sgemv(problem: Problem) -> Workload:
    n = problem.size(2048, exponent=2)
    a, x, y = problem.reals(n, n), problem.reals(n), problem.reals(n)
    shape: list[Argument] = [ROW_MAJOR, AS_IT_IS, size_t(n), size_t(n)]
    return Workload([Routine("Sgemv", y, [*shape, ONE, *operand(a), *operand(x), ZERO, *operand(y)])], a @ x, 1e-5)


def saxpy(problem: Problem) -> Workload:
    """After a copy, because the routine works in place."""
    n = problem.size(1 << 21)
    x, y, result = problem.reals(3, n)
    copy = Routine("Scopy", result, [size_t(n), *operand(y), *operand(result)])
    add = Routine("Saxpy", result, [size_t(n), np.float32(3), *operand(x), *operand(result)])
    return Workload([copy, add], 3 * x + y, 1e-6)


def sdot(problem: Problem) -> Workload:
    n = problem.size(1 << 21)
    x, y, result = problem.reals(n), problem.reals(n), np.zeros(1, np.float32)
    routine = Routine("Sdot", result, [size_t(n), result, size_t(0), *operand(x), *operand(y)])
    return Workload([routine], np.sum(x * y, dtype=float, keepdims=True), 1e-5)


CASES = [sgemm, sgemv, saxpy, sdot]
