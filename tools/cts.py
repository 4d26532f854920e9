"""Runs Khronos's OpenCL-CTS, already built, on refcl, and prints the results as Markdown.

Each test runs in a process of its own, in wimpy mode, so that a crash or a hang costs only that test.
A test that has passed or skipped is not run again: the same command resumes a run and retries its failures.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build"
HEADINGS = {"pass": "Passed", "skip": "Skipped", "fail": "Failed", "crash": "Crashed", "hang": "Hung"}
SETTLED = ("pass", "skip")


@dataclass(frozen=True)
class Suite:
    """One of the CTS's programs, and a way to run it."""

    folder: str
    device: str = ""
    option: str = ""

    @property
    def name(self) -> str:
        return "+".join(filter(None, (self.folder, self.device, self.option)))


PIXEL_FOLDERS = [
    "images/clCopyImage",
    "images/clFillImage",
    "images/clReadWriteImage",
    "images/kernel_read_write",
    "images/samplerlessReads",
]
IMAGE_FOLDERS = [*PIXEL_FOLDERS, "images/clGetInfo", "images/kernel_image_methods"]
OTHER_FOLDERS = """
    allocations api atomics basic buffers c11_atomics commonfns compiler computeinfo contractions conversions
    device_timer events generic_address_space geometrics half integer_ops math_brute_force mem_host_flags
    multiple_device_context non_uniform_work_group printf profiling relationals select spirv_new subgroups SVM
    thread_dimensions vectors workgroups
"""
# The gpu profile has another sub-group size.
DEFAULT_SUITES = [*map(Suite, OTHER_FOLDERS.split() + IMAGE_FOLDERS), Suite("subgroups", device="gpu")]
EXTRA_SUITES = [
    *(Suite(folder, option="use_pitches") for folder in PIXEL_FOLDERS),
    *(Suite(folder, option="max_images") for folder in IMAGE_FOLDERS),
    *(Suite(folder, device) for folder in ("api", "buffers", "computeinfo", "events") for device in ("gpu", "minimal")),
]
# This program lists one test, which holds all its conversions.
TIME_LIMIT_FACTORS = {"conversions": 8}
# In wimpy mode these try one input in 128 and one in 32, and take another figure as an option.
REDUCIBLE_FOLDERS = ("conversions", "math_brute_force")


@dataclass(frozen=True)
class Test:
    suite: Suite
    program: Path
    name: str
    results: Path

    def file(self, extension: str) -> Path:
        return self.results / self.suite.name / f"{self.name}.{extension}"

    def outcome(self) -> str | None:
        file = self.file("outcome")
        return file.read_text().strip() if file.exists() else None


class UsageError(Exception):
    pass


def find_program(cts: Path, suite: Suite) -> Path:
    for folder in (cts / "test_conformance" / suite.folder, cts / suite.folder):
        for file in sorted(folder.glob("test_*")):
            if file.is_file() and os.access(file, os.X_OK):
                return file
    raise UsageError(f"{cts} holds no built program for the suite {suite.folder}")


def list_tests(cts: Path, suite: Suite, results: Path) -> list[Test]:
    program = find_program(cts, suite)
    listing = subprocess.run([program, "--list"], cwd=program.parent, capture_output=True, text=True, timeout=60)
    names = re.findall(r"^\t(\S+)$", listing.stdout, re.MULTILINE)
    if listing.returncode != 0 or not names:
        raise UsageError(f"{program} --list names no test: {listing.stderr.strip()}")
    return [Test(suite, program, name, results) for name in names]


def select_tests(cts: Path, selectors: list[str], results: Path) -> list[Test]:
    tests = [] if selectors else [test for suite in DEFAULT_SUITES for test in list_tests(cts, suite, results)]
    for selector in selectors:
        suite_pattern, _, test_pattern = selector.partition(":")
        suites = [suite for suite in DEFAULT_SUITES if suite_pattern in (suite.folder, suite.folder.split("/")[0])]
        suites = suites or [suite for suite in DEFAULT_SUITES + EXTRA_SUITES if fnmatchcase(suite.name, suite_pattern)]
        listed = [test for suite in suites for test in list_tests(cts, suite, results)]
        matches = [test for test in listed if fnmatchcase(test.name, test_pattern or "*")]
        if not matches:
            names = " ".join(test.name for test in listed) or " ".join(suite.name for suite in DEFAULT_SUITES)
            raise UsageError(f"'{selector}' matches none of: {names}")
        tests += matches
    return list(dict.fromkeys(tests))


def judge(test: Test, exit_status: int) -> str:
    """The CTS's own verdict, unless the process contradicts it."""
    if exit_status < 0:
        return "crash"
    # Some programs count a failed sub-test without failing the test.
    if exit_status > 0 or re.search(rb"^FAILED", test.file("log").read_bytes(), re.MULTILINE):
        return "fail"
    try:
        verdict = json.loads(test.file("json").read_text())["results"][test.name]
    except (OSError, ValueError, KeyError):
        return "fail"
    return str(verdict) if verdict in SETTLED else "fail"


def run_test(test: Test, vendors: Path, time_limit: float, reduction: int | None, iterations: int | None) -> None:
    environment = os.environ | {
        "OCL_ICD_VENDORS": str(vendors),
        "CL_WIMPY_MODE": "1",
        "CL_CONFORMANCE_RESULTS_FILENAME": str(test.file("json")),
    }
    environment.pop("OCL_ICD_FILENAMES", None)
    if test.suite.device:
        environment["REFCL_DEVICE"] = test.suite.device

    options = [test.suite.option] if test.suite.option else []
    if reduction and test.suite.folder in REDUCIBLE_FOLDERS:
        options.append(f"-[{reduction}]")
    last_options = ["-internalIterations", str(iterations)] if iterations and test.suite.folder == "c11_atomics" else []
    # That program reads a name as a filter, and passes with nothing run when no conversion matches it.
    names = [] if test.suite.folder == "conversions" else [test.name]

    test.file("log").parent.mkdir(parents=True, exist_ok=True)
    test.file("json").unlink(missing_ok=True)
    start = time.monotonic()
    try:
        with test.file("log").open("wb") as log:
            process = subprocess.run(
                [str(test.program), *options, *names, *last_options],
                cwd=test.program.parent,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                timeout=time_limit * TIME_LIMIT_FACTORS.get(test.suite.folder, 1),
            )
        outcome = judge(test, process.returncode)
    except subprocess.TimeoutExpired:
        outcome = "hang"
    test.file("outcome").write_text(outcome + "\n")
    sys.stderr.write(f"{outcome:5} {time.monotonic() - start:7.1f} s  {test.suite.name}:{test.name}\n")


def print_report(tests: list[Test]) -> None:
    suites: dict[str, dict[str, str | None]] = {}
    for test in sorted(tests, key=lambda test: test.suite.name.lower()):
        suites.setdefault(test.suite.name, {})[test.name] = test.outcome()

    print(f"| Suite | Tests | {' | '.join(HEADINGS.values())} |")
    print("|---|" + "--:|" * (len(HEADINGS) + 1))
    rows = {f"`{name}`": Counter(outcomes.values()) for name, outcomes in suites.items()}
    rows["**All**"] = sum(rows.values(), Counter())
    for label, counts in rows.items():
        print(f"| {label} | {counts.total()} | {' | '.join(str(counts[outcome]) for outcome in HEADINGS)} |")

    for wanted, heading in HEADINGS.items():
        if wanted != "pass" and rows["**All**"][wanted]:
            print(f"\n{heading}:\n")
            for suite, outcomes in suites.items():
                if names := [f"`{name}`" for name, outcome in outcomes.items() if outcome == wanted]:
                    print(f"- `{suite}`: {', '.join(names)}")
    if not_run := rows["**All**"][None]:
        print(f"\n{not_run} tests have not run.")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev cts", description=__doc__)
    parser.add_argument("cts", metavar="DIR", type=Path, help="the CTS's build folder")
    parser.add_argument(
        "selectors",
        metavar="SUITE[:TEST]",
        nargs="*",
        help="such as basic, images, 'api:get_*', or the modes '*+gpu', '*+minimal', '*+use_pitches', '*+max_images'",
    )
    parser.add_argument("--results", metavar="DIR", type=Path, default=BUILD / "cts", help="for logs and outcomes")
    parser.add_argument("--vendors", metavar="DIR", type=Path, default=BUILD / "vendors", help="the driver's .icd")
    parser.add_argument("--timeout", metavar="SECONDS", type=float, default=1800, help="for each test (%(default)s)")
    parser.add_argument("--jobs", metavar="N", type=int, default=1, help="tests to run at once (%(default)s)")
    parser.add_argument(
        "--reduction",
        metavar="N",
        type=int,
        choices=[2**power for power in range(13)],
        help="wimpy reduction factor of conversions and math_brute_force, a power of two up to 4096",
    )
    parser.add_argument(
        "--iterations", metavar="N", type=int, help="inner iterations of c11_atomics, in place of 10000"
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--fresh", action="store_true", help="forget these tests' earlier outcomes")
    mode.add_argument("--report", action="store_true", help="run nothing; print the outcomes so far")
    arguments = parser.parse_intermixed_args()
    if arguments.jobs < 1 or arguments.timeout <= 0:
        parser.error("--jobs and --timeout must be positive")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    try:
        tests = select_tests(arguments.cts.resolve(), arguments.selectors, arguments.results.resolve())
    except UsageError as error:
        print(f"cts: {error}", file=sys.stderr)
        return 2

    if arguments.fresh:
        for test in tests:
            test.file("outcome").unlink(missing_ok=True)
    if not arguments.report:
        pending = [test for test in tests if test.outcome() not in SETTLED]
        with ThreadPoolExecutor(arguments.jobs) as pool:
            list(
                pool.map(
                    lambda test: run_test(
                        test, arguments.vendors.resolve(), arguments.timeout, arguments.reduction, arguments.iterations
                    ),
                    pending,
                )
            )

    print_report(tests)
    if all(test.outcome() in SETTLED for test in tests):
        return 0
    print(f"cts: each test's log is {arguments.results}/SUITE/TEST.log", file=sys.stderr)
    return 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
