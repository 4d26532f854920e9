"""The schedules and the gpu profile expose programs that rely on a freedom, and leave correct ones alone."""

import os
import subprocess

import pytest

SEPARATE_MEMORY = ["mapping-is-a-copy", "changes-arrive-at-the-unmap", "svm-is-a-copy"]
UNTIMED = [*SEPARATE_MEMORY, "unwritten-buffer", "group-order", "item-order", "local-size", "unwritten-local-memory"]
REPEATABLE = [*UNTIMED, "command-order", "transfer-time"]
PROGRAMS = [*REPEATABLE, "callback-time"]
SEEDS = [f"random:{seed}" for seed in range(1, 21)]


def run(*command, **settings):
    environment = os.environ | {f"REFCL_{name.upper()}": value for name, value in settings.items()}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)


def passes(name, twin, **settings):
    result = run(os.environ["FREEDOMS"], name, twin, **settings)
    assert result.returncode in (0, 1), result.stderr
    return result.returncode == 0


@pytest.mark.parametrize("name", UNTIMED)
def test_serial_does_what_wrong_programs_hope_for(name):
    assert passes(name, "wrong", schedule="serial")


@pytest.mark.parametrize("name", PROGRAMS)
def test_one_of_twenty_seeds_exposes_the_wrong_program(name):
    failing = next((seed for seed in SEEDS if not passes(name, "wrong", schedule=seed)), None)
    assert failing
    if name in REPEATABLE:
        assert not any(passes(name, "wrong", schedule=failing) for _ in range(3))


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_correct_twin_passes_under_every_schedule(name):
    for schedule in ["fast", "serial", "lazy", *SEEDS[:12]]:
        assert passes(name, "right", schedule=schedule), schedule
    assert passes(name, "right", device="gpu")


@pytest.mark.parametrize("name", SEPARATE_MEMORY)
def test_the_gpu_has_memory_of_its_own(name):
    assert not passes(name, "wrong", device="gpu")


def test_lazy_starts_nothing_that_was_not_flushed():
    assert not passes("transfer-time", "wrong", schedule="lazy")


def test_a_seed_repeats_its_run_and_another_gives_another():
    def decisions(seed, threads):
        return run(os.environ["FREEDOMS"], "show-decisions", "right", schedule=seed, threads=threads).stdout

    runs = [decisions(seed, "1") for seed in SEEDS[:6]]
    assert len(set(runs)) == len(runs)
    assert [decisions(seed, "4") for seed in SEEDS[:6]] == runs
