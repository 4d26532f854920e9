"""The comparison of random kernels, and that it notices what it is there for."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from case import PARAMETERS, Argument, Case, Range
from compare import Comparison
from generate import generate

NATIVE = ("REFCL_TARGET=native",)


def compare(*arguments):
    command = [sys.executable, "-B", Path(__file__).with_name("compare.py"), *arguments]
    process = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    return process.returncode, process.stdout


def test_serial_and_fast_give_the_same_bits():
    status, output = compare("0:300", "--rotate")
    assert status == 0, output
    assert output.startswith("300 kernels")


def test_the_checker_finds_nothing_undefined(tmp_path):
    """The kernels do divide by zero and convert out of range, since refcl promises one result for each."""
    known = tmp_path / "known.supp"
    known.write_text("undefined-result\n")
    settings = "--with", "REFCL_CHECK=all", "--with", f"REFCL_SUPPRESSIONS={known}"
    status, output = compare("300:320", "--target", "native", *settings)
    assert status == 0, output


def test_a_seed_gives_one_kernel_in_every_process():
    assert compare("7:27", "--show") == (0, "".join(f"{generate(seed)}\n" for seed in range(7, 27)))


def optional(text, instead=""):
    """With the marks of oracle/fuzz/kernels/pieces.cpp."""
    return f"\1{instead}\2{text}\3"


def case_of(statements, ends_at_page=True):
    """For 64 work-items, with as many ints in `out`."""
    out = Argument("buffer", "out", "global int*", "int", 64, 0, True, 0, bytes(4), ends_at_page)
    text = f"kernel void k({PARAMETERS}) {{\nint i = get_global_id(0);\n{statements}\n}}"
    return Case(text, "-cl-std=CL3.0", Range((64,), (64,), (0,)), (out,))


@pytest.fixture
def comparison():
    comparison = Comparison(time_limit=120)
    yield comparison
    comparison.close()


def test_a_race_differs_under_another_order_and_shrinks_to_its_cause(comparison):
    harmless = [optional(f"i ^= {k}; i ^= {k};") for k in range(3)]
    racy = optional(f"out[{optional('i / 16', '0')}] = {optional('i', '1')};")
    case, shuffled = case_of("out[i / 16] = i;"), ("REFCL_SCHEDULE=random:1",)
    case = replace(case, marked=case_of("\n".join([*harmless, racy, *harmless])).text)
    assert comparison.failures(case, [shuffled])[shuffled].startswith("difference: out[")
    assert comparison.shrink(case, shuffled).source.split() == case_of("out[0] = i;").source.split()


@pytest.mark.parametrize(("index", "ends_at_page"), [("i + 1", True), ("i - 1", False)])
def test_one_element_too_far_is_a_crash_that_the_next_case_survives(comparison, index, ends_at_page):
    failures = comparison.failures(case_of(f"out[{index}] = 1;", ends_at_page), [NATIVE])
    assert list(failures.values()) == ["crash: SIGSEGV"]
    assert comparison.failures(case_of("out[i] = 1;", ends_at_page), [NATIVE]) == {}


def test_a_finding_is_a_failure(comparison):
    checked = ("REFCL_CHECK=all",)
    assert "[data-race]" in comparison.failures(case_of("out[0] = i;"), [checked])[checked]


def test_a_hang_is_a_failure(comparison):
    comparison.time_limit = 0.3
    failures = comparison.failures(case_of("for (;;) atomic_inc(out);"), [NATIVE])
    assert list(failures.values()) == ["hang: over 0.3 s"]
