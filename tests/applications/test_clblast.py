"""A slice of CLBlast's own tests, which compare each routine, in each precision, with the host's BLAS."""

import re

import pytest


@pytest.mark.parametrize("routine", ["axpy", "dot", "nrm2", "gemv", "ger", "trsv", "omatcopy", "gemm"])
def test_routine(run_on_refcl, routine):
    output = run_on_refcl(f"clblast_test_x{routine}", "-q").decode()
    passed, failed = (list(map(int, re.findall(rf"(\d+) test\(s\) {word}", output))) for word in ("passed", "failed"))
    assert min(passed[:2]) > 0, "single or double precision did not run"
    assert not any(failed)
