"""`refcl conform`: choosing cases and drivers, outcomes, and reports."""

import os
import pty
import re
import select
import shutil
import signal
import subprocess
from xml.etree import ElementTree

import pytest
from command import DRIVER, FAULTY, REFCL, assert_refused, environment, refcl

CASE = "origins/intel-reads-into-a-mapped-pointer"
FAULTY_NAME = "Faulty <Test> Platform"


def listed(*arguments):
    return re.findall(r"^(\S+)  \[", refcl("conform", "--list", *arguments).stdout, re.MULTILINE)


def cells(result):
    """The outcomes in CASE's row."""
    return re.search(rf"^{CASE} +required +(.*)$", result.stdout, re.MULTILINE)[1].split()


@pytest.fixture
def vendors(tmp_path):
    folder = tmp_path / "some vendors"
    folder.mkdir()
    (folder / "faulty.icd").write_text(f"{FAULTY}\r\n")
    return folder


def test_the_five_starting_failures_come_first_and_names_are_unique():
    names = listed()
    assert [name.startswith("origins/") for name in names[:6]] == [True] * 5 + [False]
    assert len(set(names)) == len(names)


def test_a_pattern_is_a_part_or_a_glob():
    assert listed("mapped-pointer") == listed("origins/*-pointer") == [CASE]


def test_required_and_gpu_safe_leave_cases_out():
    everything = refcl("conform", "--list").stdout
    for option, mark in [("--required", "[reference"), ("--gpu-safe", "may hang a GPU")]:
        assert len(listed(option)) == len(listed()) - everything.count(mark) < len(listed())


def test_shards_share_out_all_cases():
    shards = [listed("--shard", f"{number}/3") for number in (1, 2, 3)]
    assert sorted(name for shard in shards for name in shard) == sorted(listed())
    assert len(shards[0]) - len(shards[2]) <= 1


def test_an_empty_shard_succeeds():
    assert refcl("conform", "--shard", "2/2", CASE).returncode == 0


@pytest.mark.parametrize(
    "arguments",
    [
        ["no-such-case"],
        *(["--shard", shard] for shard in ["0/2", "3/2", "1", "1/0", "a/b", "1/2/3", "1/99999999999999999999999"]),
        *(["--timeout", seconds] for seconds in ["0", "nan", "1e300"]),
        ["--jobs", "0"],
        ["--repeat", "0"],
        ["--driver", "no-such-platform"],
        ["--driver", "no/such.icd"],
        ["--driver", __file__],
        ["--junit", "/no/such/folder.xml"],
    ],
)
def test_wrong_usage(arguments):
    assert_refused(refcl("conform", *arguments), arguments[-1] if arguments[-1] != "1e300" else "--timeout")


def test_a_wrong_setting_is_refused():
    assert_refused(refcl("conform", CASE, REFCL_THREADS="many"), "REFCL_THREADS")


def test_a_platform_without_a_device_is_refused():
    assert_refused(refcl("conform", "--driver", FAULTY, FAULT="no-device"), "no device")


def test_the_default_driver_is_refcl_whatever_was_set(vendors):
    result = refcl("conform", "--repeat", "3", CASE, OCL_ICD_VENDORS=vendors, OCL_ICD_FILENAMES=FAULTY)
    assert (result.returncode, cells(result), result.stderr) == (0, ["pass"], "")
    assert result.stdout.endswith("refcl: 1 passed\n")


def test_the_compare_and_swap_case_is_well_defined():
    result = refcl("check", "--", DRIVER.with_name("refcl-cases"), "field/compare-and-swap-loops-between-barriers")
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "pass"), result.stderr


def test_each_form_of_driver_gets_a_column(vendors):
    drivers = ["refcl", vendors / "faulty.icd", DRIVER, "TEST> plat", "wobbly", "faulty.icd"]
    options = [word for driver in drivers for word in ("--driver", driver)]
    result = refcl("conform", *options, CASE, cwd=vendors, OCL_ICD_VENDORS=vendors)
    assert (result.returncode, cells(result)) == (1, ["pass", "FAIL", "pass", "FAIL", "FAIL", "FAIL"])
    assert "clCreateContext gave CL_OUT_OF_RESOURCES" in result.stdout


def test_a_name_is_found_through_the_khronos_variable():
    assert cells(refcl("conform", "--driver", "faulty", CASE, OCL_ICD_FILENAMES=f"{DRIVER}:{FAULTY}")) == ["FAIL"]


def test_an_ambiguous_name_is_answered_with_the_icd_files(vendors):
    (vendors / "good.icd").write_text(str(DRIVER))
    assert_refused(refcl("conform", "--driver", "f", OCL_ICD_VENDORS=vendors), "faulty.icd)", "good.icd)")


def test_a_platform_in_the_vendors_variable_is_preferred(vendors):
    assert cells(refcl("conform", "--driver", "f", CASE, OCL_ICD_VENDORS=vendors, OCL_ICD_FILENAMES=DRIVER)) == ["FAIL"]


def test_an_icd_file_may_have_a_byte_order_mark(tmp_path):
    (tmp_path / "marked.icd").write_text(f"{FAULTY}\n", encoding="utf-8-sig")
    assert cells(refcl("conform", "--driver", tmp_path / "marked.icd", CASE)) == ["FAIL"]


@pytest.mark.parametrize(("encoding", "line"), [("utf-16", 1), ("utf-16-le", 1), ("utf-16-be", 1), ("latin-1", 2)])
def test_a_file_in_another_encoding_is_refused(encoding, line, tmp_path):
    (tmp_path / "other.icd").write_text(f"{FAULTY}\n# caf\u00e9\n", encoding=encoding)
    assert_refused(refcl("conform", "--driver", tmp_path / "other.icd", CASE), f"line {line} of", "save it as UTF-8")


def test_an_ambiguous_name_is_refused():
    result = refcl("conform", "--driver", "f", OCL_ICD_FILENAMES=f"{DRIVER}:{FAULTY}")
    assert_refused(result, "'refcl'", FAULTY_NAME)


@pytest.mark.parametrize(
    ("fault", "outcome", "element", "reason"),
    [
        ("error", "FAIL", "failure", "CL_OUT_OF_RESOURCES"),
        ("crash", "CRASH", "error", "killed by SIGSEGV; its last step: clCreateContext"),
        ("exit", "CRASH", "error", "exited with status 0"),
        ("hang", "HANG", "error", "still running after"),
    ],
)
def test_a_drivers_fault_is_an_outcome(tmp_path, fault, outcome, element, reason):
    report = tmp_path / "results.xml"
    limit = "0.5" if fault == "hang" else "200"
    result = refcl("conform", "--driver", FAULTY, "--timeout", limit, "--junit", report, "origins/*-[pc]*", FAULT=fault)
    assert (result.returncode, cells(result)) == (1, [outcome])
    assert reason in result.stdout
    assert "\033" not in result.stdout

    suite = ElementTree.parse(report).find("testsuite")
    assert suite.get("name") == FAULTY_NAME
    assert int(suite.get("tests")) == int(suite.get(f"{element}s")) == len(suite) > 1
    assert reason in suite.find(f"testcase[@name='{CASE}']/{element}").get("message")


def test_junit_has_a_suite_for_each_driver(tmp_path):
    report = tmp_path / "results.xml"
    refcl("conform", "--driver", "refcl", "--driver", FAULTY, "--junit", report, CASE)
    good, bad = ElementTree.parse(report).getroot()
    assert (good.get("failures"), len(good.find("testcase"))) == ("0", 0)
    assert 'says <&"' in bad.find("testcase/failure").text


def test_skips_and_late_faults_in_repeated_runs(tmp_path):
    """With a stand-in for the program of cases."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "lib/refcl").mkdir(parents=True)
    command = shutil.copy(REFCL, tmp_path / "bin")
    for name in ("librefcl.so", "refcl-platforms"):
        (tmp_path / "lib/refcl" / name).symlink_to(DRIVER.with_name(name))
    cases = tmp_path / "lib/refcl/refcl-cases"
    cases.write_text(f"""#!/bin/sh
        [ "$1" = --list ] && exec printf '{CASE}\\tA section\\t\\tA statement.\\n'
        echo run >>runs
        [ "$(wc -l <runs)" -lt 3 ] && exec echo pass
        eval "$THIRD_RUN"
    """)
    cases.chmod(0o755)

    def third_run(script):
        (tmp_path / "runs").write_text("")
        return refcl("conform", "--repeat", "5", command=command, cwd=tmp_path, THIRD_RUN=script)

    skipped = third_run("echo skip no images; exit 77")
    assert (skipped.returncode, cells(skipped)) == (0, ["skip"])
    assert "no images" in skipped.stdout
    # As when a sanitizer reports at exit.
    late = third_run("echo pass; exit 66")
    assert (late.returncode, cells(late)) == (1, ["CRASH"])
    assert "in run 3 of 5" in late.stdout


def test_a_hung_case_ends_with_the_command(tmp_path):
    fifo = tmp_path / "alive"
    os.mkfifo(fifo)
    command = [REFCL, "conform", "--driver", FAULTY, "--timeout", "600", CASE]
    with subprocess.Popen(
        command, env=environment(FAULT="hang", ALIVE_FIFO=fifo), stdout=subprocess.DEVNULL
    ) as process:
        reader = os.open(fifo, os.O_RDONLY)
        assert os.read(reader, 1) == b"!"
        process.send_signal(signal.SIGTERM)
    # The case holds the other end open for as long as it lives.
    assert select.select([reader], [], [], 60)[0]
    assert os.read(reader, 1) == b""
    os.close(reader)


@pytest.mark.parametrize(("variables", "coloured"), [({"NO_COLOR": ""}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(variables, coloured):
    screen, terminal = pty.openpty()
    subprocess.run([REFCL, "conform", CASE], env=environment(TERM="xterm", **variables), stdout=terminal, check=True)
    shown = b""
    while b"1 passed" not in shown:
        shown += os.read(screen, 4096)
    assert (b"\033[32mpass" in shown) == coloured
    os.close(screen)
    os.close(terminal)
