"""Runs `refcl` on the applications of applications.py."""

import json
import os
import subprocess
from pathlib import Path

BUILD = Path(os.environ["BUILD_FOLDER"])
REFCL = BUILD / "bin/refcl"
WRONG_DRIVER = BUILD / "tests/libwrong_driver.so"
APPLICATION = ["/usr/bin/python3", "-B", Path(__file__).with_name("applications.py")]


def run(*words, **variables):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"} | {name: str(value) for name, value in variables.items()}
    return subprocess.run(
        words, env=environment, capture_output=True, text=True, errors="replace", timeout=300, check=False
    )


def refcl(*words, **variables):
    return run(REFCL, *words, **variables)


def record(*application, trace="app.trace", **faults):
    result = refcl("record", "--driver", WRONG_DRIVER, "-o", trace, "--", *APPLICATION, *application, **faults)
    assert result.returncode == 0, result.stderr


def compare(*options, trace="app.trace", status_without_errors=0, **variables):
    """Returns the findings, after checking the exit status against them."""
    result = refcl("compare", "--report", "findings.jsonl", *options, trace, **variables)
    findings = [json.loads(line) for line in Path("findings.jsonl").read_text().splitlines()]
    has_error = any(each["severity"] == "error" for each in findings)
    assert result.returncode == (66 if has_error else status_without_errors), result.stderr
    return findings


def verdicts(findings):
    return {finding["command"]: finding["kind"] for finding in findings}


def extract(command, trace="app.trace"):
    """Returns the compiled program."""
    result = refcl("extract", trace, str(command), "-o", "out")
    assert result.returncode == 0, result.stderr
    compiler = run(
        "clang-22", "-std=c99", "-Wall", "-Wextra", "-Werror", "out/command.c", "-lOpenCL", "-o", "out/command"
    )
    assert compiler.returncode == 0, compiler.stderr
    return Path("out/command").absolute()


def on_the_wrong_driver(program, **faults):
    return run(program, OCL_ICD_VENDORS=WRONG_DRIVER, **faults)


def frames(trace):
    """By the layout in docs/reference/trace-format.md."""
    found, start = [], 16
    while start < len(trace):
        found.append(trace[start : start + 24 + int.from_bytes(trace[start + 12 : start + 16], "little")])
        start += len(found[-1])
    return found
