"""`refcl fuzz` finds each kind of fault that is put into a driver, once, and blames no driver without one."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from oracle_command import REFCL, WRONG_DRIVER, on_the_wrong_driver, refcl, run

BAD_MAX = {"PRELUDE": "#define max(a, b) min(a, b)"}


def fuzz(seeds, *options, **faults):
    return refcl("fuzz", "--driver", WRONG_DRIVER, "--seeds", seeds, "-o", "out", *options, **faults)


def the_fault(result):
    """Returns its report and its program, which is well defined and passes on refcl."""
    assert result.returncode == 66, result.stderr
    (folder,) = Path("out").iterdir()
    flags = "-std=c11", "-Wall", "-Wextra", "-Werror", "-Wno-unused-function", "-pthread"
    compiler = run("clang-22", *flags, folder / "command.c", "-lOpenCL", "-o", "command")
    assert compiler.returncode == 0, compiler.stderr
    checked = refcl("check", "--", "./command")
    assert (checked.returncode, checked.stdout.split()[-1]) == (0, "PASS"), checked.stderr
    return (folder / "report.txt").read_text(), folder


def seeds_of(report):
    return re.search(r"^Seeds: +(.*)$", report, re.MULTILINE)[1].split()


@pytest.mark.parametrize(("device", "seeds"), [("cpu", "0:40"), ("gpu", "40:50"), ("minimal", "50:60")])
def test_refcl_has_no_fault_and_every_program_is_judged(device, seeds):
    result = refcl("fuzz", "--seeds", seeds, "-o", "out", REFCL_DEVICE=device)
    assert result.returncode == 0, result.stderr
    first, end = map(int, seeds.split(":"))
    assert f"{end - first} kernels and {25 * (end - first)} host programs judged, no fault" in result.stderr
    assert not list(Path("out").iterdir())


@pytest.mark.parametrize(
    ("faults", "symptom", "status"),
    [
        (BAD_MAX, "wrong result: element", 1),
        ({"PRELUDE": "#define max(a, b) missing(a)"}, "refused build: ", 2),
        ({"ABORT_ON": "max("}, "crash: the process was killed by SIGABRT: compiler.cpp", -signal.SIGABRT),
    ],
)
def test_a_fault_in_many_kernels_is_reported_once_and_reduced(faults, symptom, status):
    report, folder = the_fault(fuzz("0:20", "--only", "kernels", **faults))
    assert report.startswith(symptom)
    assert len(seeds_of(report)) > 1
    kernel = (folder / "kernel.cl").read_text()
    assert "max(" in kernel
    assert len(kernel.splitlines()) <= 15
    assert on_the_wrong_driver("./command", **faults).returncode == status


def test_a_hang_does_not_end_the_hunt():
    result = fuzz("0:3", "--only", "kernels", "--timeout", "1", "--reduce-time", "0", HANG_ON="void seed1(")
    report, _ = the_fault(result)
    assert (report.partition(":")[0], seeds_of(report)) == ("hang", ["1"])
    assert "3 kernels" in result.stderr


def test_a_host_program_with_wrong_data_is_reduced_to_its_write():
    report, folder = the_fault(fuzz("0:2", "--only", "hosts", DROP_WRITE=16))
    assert report.startswith("broken rule: a buffer holds the wrong data")
    play = (folder / "command.c").read_text().partition("void play(void)")[2]
    assert re.findall(r"enqueue_\w+", play) == ["enqueue_write"]
    assert on_the_wrong_driver("./command", DROP_WRITE=16).returncode == 1


def test_a_host_program_that_hangs_is_reduced_and_then_avoided():
    result = fuzz("0:3", "--only", "hosts", "--timeout", "0.5", "--jobs", "1", DEAF_BARRIERS=1)
    report, _ = the_fault(result)
    assert report.startswith("hang: ")
    assert "barrier" in report


def test_a_merged_fault_keeps_its_reproducer():
    result = fuzz("0:2", "--only", "hosts", "--timeout", "0.5", "--reduce-time", "0", DEAF_BARRIERS=1)
    report, folder = the_fault(result)
    assert seeds_of(report) == ["0", "1"]
    assert (folder / "similar/host-1-hang/command.c").exists()


def test_a_process_that_is_killed_from_outside_is_no_fault():
    result = fuzz("0:2", "--only", "kernels", CRASH="seed1")
    assert result.returncode == 0, result.stderr
    assert "1 program neither cleared nor blamed the driver" in result.stderr
    assert fuzz("1", "--only", "kernels", CRASH="seed1").returncode == 2


def test_a_driver_that_builds_nothing_is_not_blamed():
    result = fuzz("0:2", PRELUDE="#error no compiler is installed")
    assert (result.returncode, "even a trivial kernel fails" in result.stderr) == (2, True), result.stderr


def test_an_interruption_keeps_the_fault_that_is_being_reduced():
    words = [REFCL, "fuzz", "--driver", WRONG_DRIVER, "--seeds", "0:", "--only", "kernels", "-o", "out"]
    Path("scratch").mkdir()
    environment = os.environ | BAD_MAX | {"TMPDIR": str(Path("scratch").absolute())}
    with subprocess.Popen(words, env=environment, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "reducing" in line)
        process.send_signal(signal.SIGINT)
        assert "to go on: --seeds" in process.stderr.read()
    assert process.returncode == -signal.SIGINT
    (folder,) = Path("out").iterdir()
    assert sorted(path.name for path in folder.iterdir() if path.suffix != ".bin") == [
        "command.c",
        "kernel.cl",
        "report.txt",
    ]
    assert not list(Path("scratch").iterdir())


def test_the_time_limit_ends_a_hunt_without_a_last_seed():
    result = fuzz("0:", "--only", "hosts", "--time", "0.001")
    assert (result.returncode, "to go on: --seeds 0:" in result.stderr) == (2, True), result.stderr


def test_an_earlier_hunts_folder_is_left_alone():
    for _ in range(2):
        assert fuzz("0", "--only", "hosts", "--reduce-time", "0", DROP_WRITE=16).returncode == 66
    assert sorted(path.name for path in Path("out").iterdir()) == ["host-0-broken-rule", "host-0-broken-rule.2"]


@pytest.mark.parametrize(
    "options",
    [["--seeds", "5:5"], ["--seeds", "-1:4"], ["--seeds", "a"], ["--time", "-1"], ["--index", "7"], ["--only", "x"]],
)
def test_a_wrong_option_is_named(options):
    result = refcl("fuzz", "-o", "out", *options)
    assert (result.returncode, options[0] in result.stderr) == (2, True), result.stderr
    assert not Path("out").exists()
