"""The recorder suits drivers and loaders that are newer than its headers."""

import sys

import pytest
from oracle_command import BUILD, refcl, run

ASK = """
import ctypes
loader, platform, device = ctypes.CDLL("libOpenCL.so.1"), ctypes.c_void_p(), ctypes.c_void_p()
assert loader.clGetPlatformIDs(1, ctypes.byref(platform), None) == 0
assert loader.clGetDeviceIDs(platform, ctypes.c_ulong(0xFFFFFFFF), 1, ctypes.byref(device), None) == 0
def text(query, handle, name):
    answer = ctypes.create_string_buffer(4096)
    assert query(handle, name, ctypes.c_size_t(4096), answer, None) == 0
    return answer.value.decode()
"""


def test_a_driver_of_icd_2_is_called_through_its_loaders_table_and_claims_no_more_than_the_recorder_has():
    script = (
        f"{ASK}print(text(loader.clGetPlatformInfo, platform, 0x901), text(loader.clGetDeviceInfo, device, 0x102F),"
    )
    script += "text(loader.clGetPlatformInfo, platform, 0x904), sep='\\n')"
    driver = f"_REFCL_RECORD_DRIVER={BUILD}/tests/libnewer_driver.so"
    result = refcl("record", "-o", "app.trace", "--", "env", driver, sys.executable, "-c", script)
    assert result.stdout.splitlines() == ["OpenCL 3.1 newer", "OpenCL 3.1 newer", "cl_khr_icd"], result.stderr


@pytest.mark.parametrize(("command", "code"), [("run", -36), ("run --device gpu", -59), ("record -o app.trace", -36)])
def test_the_dispatch_table_has_the_slot_of_opencl_3_1(command, code):
    script = f"""{ASK}
table = ctypes.cast(platform, ctypes.POINTER(ctypes.POINTER(ctypes.c_void_p)))[0]
print(ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * 6)(table[149])(*[None] * 6))
"""
    result = run(BUILD / "bin/refcl", *command.split(), "--", sys.executable, "-c", script)
    assert result.stdout == f"{code}\n", result.stderr


def test_the_functions_of_refcls_extensions_work_through_the_recorder():
    result = refcl("record", "-o", "app.trace", "--", BUILD / "tests/extension_tests")
    assert result.returncode == 0, result.stdout
