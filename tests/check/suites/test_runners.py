"""A finding names its tests and processes, and the right test fails."""

import os
import re
import sys
from pathlib import Path

import pytest

GOOGLETEST = Path(os.environ["BUILD_FOLDER"]) / "tests/googletest_application"
PYTEST = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-rfE"]
SUITE = """\
import pytest
from kernels import run, read_too_much
def test_clean(): run("a[i] = 1;", 4)
@pytest.mark.parametrize("items", [5, 6])
def test_overrun(items): run("a[i] = 1;", items)
def test_clean_again(): run("a[i] = 1;", 3)
def test_warning(): read_too_much()
"""
OVERRUNS = ["test_it.py::test_overrun[5]", "test_it.py::test_overrun[6]"]


def failed(result):
    return re.findall(r"^(?:FAILED|ERROR) (\S+)", result.stdout, re.MULTILINE)


def places(finding):
    return [(Path(frame.get("file", "")).name, frame.get("line")) for frame in finding["notes"][-1]["stack"]]


def test_pytest_fails_each_test_that_makes_the_error_and_shows_it_there(check):
    Path("test_it.py").write_text(SUITE)
    result = check("--", *PYTEST)
    assert (result.returncode, failed(result)) == (66, OVERRUNS)
    assert result.stdout.partition("short test summary")[0].count("[out-of-bounds]") == 2
    assert "[out-of-bounds]" not in result.stdout.partition("short test summary")[2]
    error, warning = result.findings
    assert (error["tests"], warning["tests"]) == (OVERRUNS, ["test_it.py::test_warning"])
    assert places(error)[-2:] == [("kernels.py", 7), ("test_it.py", 5)]
    assert places(warning)[-2:] == [("kernels.py", 10), ("test_it.py", 7)]
    assert "_PyEval" not in result.stdout
    assert result.stdout.count("[api-error]") == 1


def test_under_strict_a_warning_fails_its_test_too(check):
    Path("test_it.py").write_text(SUITE)
    assert failed(check("--strict", "--", *PYTEST)) == [*OVERRUNS, "test_it.py::test_warning"]


def test_a_test_that_fails_anyway_keeps_its_own_report(check):
    Path("test_it.py").write_text('from kernels import run\ndef test_it():\n run("a[i] = 1;")\n assert 1 == 2\n')
    result = check("--", *PYTEST)
    assert "E   " in result.stdout
    assert result.stdout.count("[out-of-bounds]") == 1


@pytest.mark.parametrize("line", ["{} > log", "{} --tb=no", "{} -p no:refcl", "PYTHONPATH=. {}"])
def test_the_command_shows_what_pytest_does_not(check, line):
    Path("test_it.py").write_text(SUITE)
    result = check("--", "sh", "-c", line.format(" ".join(PYTEST)))
    assert (result.returncode, result.stdout.count("[out-of-bounds]")) == (66, 1)
    assert result.findings[0]["tests"] == OVERRUNS


def test_a_call_made_while_an_exception_is_on_its_way_leaves_the_exception_alone(check):
    script = """from kernels import *
def fail(): return [cl.Buffer(context, 0, 4), 1 / 0]
try: fail()
except ZeroDivisionError: print("caught")"""
    assert "caught" in check("--", sys.executable, "-c", script).stdout


def test_googletest_tests_are_named(check):
    (finding,) = check("--", GOOGLETEST).findings
    assert finding["tests"] == ["Fill_Kernel.One_Too_Many", "Other.Overrun", "Each/Sized.InSetUp/1"]


def write_ctest_file():
    Path("build").mkdir()
    Path("script.sh").write_text(
        f'#!/bin/sh\ncd "{Path.cwd()}"\n{sys.executable} -c "from kernels import *; run(\'$BODY\')"\nexit\n'
    )
    Path("script.sh").chmod(0o755)
    Path("build/CTestTestfile.cmake").write_text(f"""
add_test(clean "{GOOGLETEST}" --gtest_filter=*Exactly)
add_test("an overrun" "{GOOGLETEST}" --gtest_filter=*Overrun)
add_test(quiet "{Path.cwd()}/script.sh")
add_test(scripted "{Path.cwd()}/script.sh")
set_tests_properties(scripted PROPERTIES ENVIRONMENT "BODY=atomic_inc(a - 1)\\\\;")
""")


@pytest.mark.parametrize("line", ["ctest --test-dir build -j2", "cd build && ctest; true"])
def test_ctest_tests_and_their_processes_are_named(check, line):
    write_ctest_file()
    result = check("--", "sh", "-c", line)
    by_kernel = {finding["kernel"]: finding for finding in result.findings}
    assert (by_kernel["fill"]["tests"], by_kernel["k"]["tests"]) == (["Other.Overrun", "an overrun"], ["scripted"])
    (process,) = by_kernel["fill"]["processes"]
    assert process["command"] == f"{GOOGLETEST} '--gtest_filter=*Overrun'"
    assert f"  in test an overrun\n  in process {process['pid']}: {process['command']}\n" in result.stdout
    assert Path("build/Testing/Temporary/LastTest.log").read_text().count("Test Passed") == 4


def test_halting_fails_exactly_the_guilty_tests(check):
    write_ctest_file()
    result = check("--halt-on-error", "--", "ctest", "--test-dir", "build")
    assert result.returncode == 66
    assert Path("build/Testing/Temporary/LastTestsFailed.log").read_text() == "2:an overrun\n4:scripted\n"


def test_a_warning_or_a_hidden_error_does_not_halt(check):
    script = "from kernels import *; read_too_much(); run('a[i] = 1; // refcl: ignore out-of-bounds'); print('the end')"
    result = check("--halt-on-error", "--", sys.executable, "-c", script)
    assert result.returncode == 0
    assert "the end" in result.stdout


@pytest.mark.parametrize(
    ("query", "name"), [(0x4000, "CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV"), (0x102B, "CL_DEVICE_NAME")]
)
def test_a_failed_query_is_named(check, query, name):
    script = f"""from kernels import *
import ctypes as c
ask = c.CDLL("libOpenCL.so.1").clGetDeviceInfo
ask(c.c_void_p(queue.device.int_ptr), {query}, c.c_size_t(1), c.byref(c.c_int()), None)"""
    (finding,) = check("--", sys.executable, "-c", script).findings
    assert name in finding["message"]
