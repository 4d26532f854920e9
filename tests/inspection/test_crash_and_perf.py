"""What names a kernel when it crashes, and when `perf` samples it."""

import re
import signal
import subprocess
from pathlib import Path

import pytest

WILD = """
kernel void wild(global int* data, global int* none, long index) {
  if (get_group_id(0) == 2) (index ? data : none)[index ? index : 2] = 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
}"""
CRASH = "launch(build(SOURCE).wild, 16, 4, None, np.int64(INDEX))"


def crash(project, index, launcher=("refcl", "run", "--"), before="", **variables):
    application = project.application(before + CRASH, SOURCE=WILD, INDEX=index)
    return project.run(*launcher, *application, status=-signal.SIGSEGV, **variables)


def test_a_crash_names_the_kernel_the_group_the_address_and_the_buffer(project):
    assert re.fullmatch(
        r"refcl: kernel 'wild' crashed with SIGSEGV in work-group \(2, 0, 0\)\n"
        r"  it accessed the address 0x[0-9a-f]+\n"
        rf"  the nearest buffer is argument 0 'data', of 64 bytes; the address is {4 << 42} bytes before its start\n"
        r"  'refcl check' finds the line\n",
        crash(project, -1 << 42),
    )


def test_a_null_pointer_and_an_impossible_address_are_told_apart(project):
    assert "the address 0x8, as through a null pointer" in crash(project, 0)
    assert "an address that no memory can have" in crash(project, 1 << 60)


def test_the_driver_alone_and_a_crash_of_the_host_say_nothing(project):
    assert crash(project, 0, launcher=[]) == ""
    assert (
        crash(
            project,
            0,
            before="import ctypes; launch(build(SOURCE).wild, 4, 4, None, np.int64(0)); ctypes.string_at(8)\n",
        )
        == ""
    )
    assert crash(project, 0, before="import os; os.kill(os.getpid(), 11)\n") == ""


def test_the_handler_of_the_application_is_not_displaced(project):
    output = crash(project, 0, PYTHONFAULTHANDLER="1")
    assert "Fatal Python error: Segmentation fault" in output
    assert "refcl:" not in output
    output = crash(project, 0, before="import faulthandler; faulthandler.enable()\n")
    assert output.index("Fatal Python error") < output.index("kernel 'wild' crashed")


SPIN = """
import os
print(os.getpid())
for name in "first_spin", "second_spin":
    launch(getattr(build(SOURCE.replace("NAME", name)), name), 1)
"""
SPINNING = "kernel void NAME(global int* p) { for (uint i = 0; i < 50000000; ++i) p[0] = p[0] * p[0] + i; }"


@pytest.fixture
def spin(project):
    """Runs it, and returns the path of its map."""
    maps = []

    def run(*launcher):
        output = project.run(*launcher, *project.application(SPIN, SOURCE=SPINNING))
        maps.append(Path(f"/tmp/perf-{re.search(r'(?m)^[0-9]+$', output)[0]}.map"))
        return maps[-1]

    yield run
    for path in maps:
        path.unlink(missing_ok=True)


def test_the_map_gives_each_kernel_addresses_of_its_own(spin):
    entries = [line.split() for line in spin("refcl", "run", "--perf", "--").read_text().splitlines()]
    assert {name for _, _, name in entries} == {"first_spin", "second_spin"}
    assert len({address for address, _, _ in entries}) == len(entries)
    assert not spin("refcl", "run", "--").exists()


def test_perf_report_names_kernels(project, spin):
    record = ["perf", "record", "--no-buildid", "-e", "cpu-clock:u", "-o", project.folder / "perf.data", "--"]
    if subprocess.run([*record, "true"], capture_output=True, check=False).returncode != 0:
        pytest.skip("this machine does not let perf sample")
    spin(*record, "refcl", "run", "--perf", "--")
    report = project.run("perf", "report", "--stdio", "--sort", "symbol")
    assert "[.] first_spin" in report
    assert "[.] second_spin" in report
