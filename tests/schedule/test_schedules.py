"""The schedules and the gpu profile expose programs that rely on a freedom, and leave correct ones alone."""

import re
import subprocess
from xml.etree import ElementTree

import pytest
from programs import FREEDOMS, passes, refcl, run

SEPARATE_MEMORY = ["mapping-is-a-copy", "changes-arrive-at-the-unmap", "svm-is-a-copy"]
UNWRITTEN = ["unwritten-buffer", "unwritten-local-memory", "unwritten-variable"]
UNTIMED = [*SEPARATE_MEMORY, *UNWRITTEN, "group-order", "item-order", "local-size", "sub-group-size"]
PROGRAMS = [*UNTIMED, "command-order", "transfer-time", "callback-time"]


@pytest.mark.parametrize("name", UNTIMED)
def test_serial_does_what_wrong_programs_hope_for(name):
    assert passes(name, "wrong", schedule="serial")


@pytest.mark.parametrize("name", PROGRAMS)
def test_shake_exposes_the_wrong_program_and_prints_one_setting_that_repeats_it(name):
    result = refcl("shake", "--", FREEDOMS, name, "wrong")
    assert result.returncode == 66, result.stderr
    (schedule,) = re.findall(r"REFCL_SCHEDULE=(\S+)", result.stderr)
    assert not any(passes(name, "wrong", schedule=schedule) for _ in range(3))


@pytest.mark.parametrize("name", [*PROGRAMS, "flush", "user-event", "endless-callback"])
def test_the_correct_twin_passes_under_every_schedule(name):
    result = refcl("shake", "--runs", "13", "--timeout", "300", "--", FREEDOMS, name, "right")
    assert (result.returncode, result.stderr) == (0, "refcl: the application passed under 13 schedules\n")
    assert passes(name, "right", schedule="serial")
    assert passes(name, "right", device="gpu")


@pytest.mark.parametrize("name", SEPARATE_MEMORY)
def test_the_gpu_has_memory_of_its_own(name):
    assert not passes(name, "wrong", device="gpu")


def test_a_profile_that_gives_one_sub_group_size_keeps_it(tmp_path):
    (tmp_path / "card.json").write_text('{"sub_group_size": 8}')
    result = refcl(
        "shake", "--runs", "6", "--device", tmp_path / "card.json", "--", FREEDOMS, "sub-group-size", "wrong"
    )
    assert result.returncode == 0, result.stderr


def test_a_seed_repeats_its_run_and_another_gives_another():
    def decisions(threads):
        seeds = (f"random:{seed}" for seed in range(1, 7))
        return [run(FREEDOMS, "show-decisions", "right", schedule=seed, threads=threads).stdout for seed in seeds]

    runs = decisions(1)
    assert len(set(runs)) == len(runs)
    assert decisions(4) == runs


def test_shake_shows_the_output_and_what_the_checker_finds(tmp_path):
    script = f"echo mine; exec '{FREEDOMS}' item-order wrong"
    result = refcl("shake", "--junit", tmp_path / "shake.xml", "--", "sh", "-c", script)
    assert result.stdout == "mine\n"
    assert "[data-race]" in result.stderr
    assert len(ElementTree.parse(tmp_path / "shake.xml").findall(".//failure")) == 1


def test_shake_finds_a_missing_flush_in_the_shard_that_has_lazy():
    def shard(number):
        return refcl(
            "shake", "--runs", "4", "--shard", f"{number}/2", "--timeout", "4", "--", FREEDOMS, "flush", "wrong"
        )

    assert shard(1).returncode == 0
    result = shard(2)
    assert result.returncode == 66
    assert "REFCL_SCHEDULE=lazy" in result.stderr
    assert "never flushed" in result.stderr


def test_lazy_flushes_for_dpcpp_which_does_not(tmp_path, monkeypatch):
    adapter = tmp_path / "libur_adapter_opencl.so.0"
    subprocess.run(["cc", "-shared", "-xc", "/dev/null", "-o", adapter], check=True)
    monkeypatch.setenv("LD_PRELOAD", str(adapter))
    assert passes("flush", "wrong", schedule="lazy")


def test_shake_refuses_to_vouch_for_a_program_without_a_context():
    result = refcl("shake", "--", "true")
    assert result.returncode == 2
    assert "nothing was tested" in result.stderr


def test_shake_claims_no_more_than_it_ran():
    empty = refcl("shake", "--runs", "2", "--shard", "4/4", "--", "false")
    assert empty.returncode == 0
    assert "is empty, so nothing ran" in empty.stderr
    assert "passed" not in empty.stderr
    assert refcl("shake", "--runs", "1", "--", FREEDOMS, "flush", "right").stderr.endswith("under 1 schedule\n")


def test_shake_suggests_a_command_that_can_be_pasted():
    result = refcl("shake", "--", "sh", "-c", "exit 127")
    assert result.returncode == 127
    assert result.stderr.endswith(": refcl run -- sh -c 'exit 127'\n")
