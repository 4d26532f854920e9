"""A slice of piglit's `cl` profile. docs/results/applications.md covers the whole of it."""

from pathlib import Path

import pytest

PIGLIT = Path("/usr/lib/x86_64-linux-gnu/piglit")
PASS = b'PIGLIT: {"result": "pass" }'
# docs/results/applications.md says why a driver that follows the specification fails these.
MISTAKEN = {
    "cl-api-create-program-with-binary",
    "cl-api-get-command-queue-info",
    "cl-api-get-device-info",
    "cl-api-get-extension-function-address-for-platform",
    "cl-custom-use-sub-buffer-in-kernel",
}


def names(folder, *patterns):
    found = [sorted((PIGLIT / folder).glob(pattern)) for pattern in patterns]
    assert all(found), f"piglit's {folder} lacks one of {patterns}"
    return [pytest.param(file, id=file.name) for files in found for file in files if file.name not in MISTAKEN]


API = names("bin", "cl-api-*")
PROGRAMS = names("bin", "cl-custom-*", "cl-program-bitcoin-phatk", "cl-program-predefined-macros")
KERNELS = [
    *names("tests/cl/program/execute", "calls*.cl", "gegl-*.cl", "get-*.cl", "image-*.cl", "*-memory.cl"),
    *names("tests/cl/program/execute", "program-scope-arrays.cl", "pyrit-wpa-psk.cl", "switch-case.cl"),
    *names("tests/cl/program/execute/builtin/atomic", "atomic_cmpxchg-*.cl", "atomic_int64_add-*.cl"),
    *names("generated_tests/cl/builtin", "int/builtin-long-mad_sat-*.cl", "math/builtin-float-remquo-*.cl"),
    *names("generated_tests/cl", "vload/vload_half-float-global.cl", "vstore/vstore-short-local.cl"),
]


@pytest.mark.parametrize("program", API)
def test_api(run_on_refcl, program):
    # That one expects a local argument of no bytes to be refused, as it is before OpenCL 3.1.
    device = "gpu" if program.name == "cl-api-set-kernel-arg" else "cpu"
    assert PASS in run_on_refcl(program, call="refcl: cl", REFCL_DEVICE=device)


@pytest.mark.parametrize("program", PROGRAMS)
def test_program(run_on_refcl, program):
    assert PASS in run_on_refcl(program)


@pytest.mark.parametrize("source", KERNELS)
def test_kernel(run_on_refcl, source):
    assert PASS in run_on_refcl(PIGLIT / "bin/cl-program-tester", source)
