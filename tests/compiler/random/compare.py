"""Runs seeded random kernels under the serial schedule and under the fast one at each target, and compares all bits.

The driver is the one that OCL_ICD_VENDORS names. The exit status is 1 if any seed failed.
"""

import argparse
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from case import Case
from execute import Outputs, execute, numpy_type
from generate import LOCK_STEP, generate, shrink
from workers import Settings, Worker

REFERENCE = ("REFCL_SCHEDULE=serial",)
# The instructions that set each target apart, as /proc/cpuinfo names them.
TARGETS = {
    "x86-64-v3": {"avx2", "bmi1", "bmi2", "f16c", "fma", "abm", "movbe"},
    "x86-64-v4": {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"},
}
# Seeds take these in turn. docs/internals/vectorizer.md explains _REFCL_LANES. The gpu profile has sub-groups of 32.
VARIANTS: list[Settings] = [
    ("_REFCL_LANES=3",),
    ("_REFCL_LANES=8",),
    ("_REFCL_LANES=4",),
    ("_REFCL_LANES=16",),
    ("_REFCL_LANES=8", "REFCL_CHECK=out-of-bounds"),
    ("_REFCL_LANES=32",),
    ("_REFCL_LANES=2",),
    ("_REFCL_LANES=16", "REFCL_DEVICE=gpu"),
    ("_REFCL_LANES=8", "REFCL_CHECK=out-of-bounds,misaligned,data-race,barrier-divergence,uninitialized"),
]
LOCK_STEP_DEVICE = f"REFCL_DEVICE={Path(__file__).resolve().parent.parent / 'sub_groups/lock_step.json'}"


def machine_targets() -> list[str]:
    """`native` is always one more: it has the processor's further instructions and its own tuning."""
    flags = set(Path("/proc/cpuinfo").read_text().split())
    return [target for target, needed in TARGETS.items() if needed <= flags] + ["native"]


def variant_for(seed: int, case: Case) -> Settings:
    """The gpu profile rightly refuses more than 9 constant buffers, one over 64 KiB, and Intel's functions."""
    sizes = [a.count * numpy_type(a.scalar).itemsize for a in case.arguments if a.declared_as.startswith("constant")]
    fits = len(sizes) < 9 and max(sizes, default=0) <= 1 << 16 and "intel_sub_group_" not in case.source
    return tuple(word for word in VARIANTS[seed % len(VARIANTS)] if fits or word != "REFCL_DEVICE=gpu")


def with_device_for(case: Case, settings: Settings) -> Settings:
    if LOCK_STEP not in case.options:
        return settings
    return (*(word for word in settings if not word.startswith("REFCL_DEVICE=")), LOCK_STEP_DEVICE)


def difference(expected: Outputs, actual: Outputs) -> str | None:
    for name, values in expected.items():
        if (wrong := np.flatnonzero(values != actual[name])).size:
            first = wrong[0]
            return (
                f"difference: {name}[{first}] is {actual[name][first]:#x}, not {values[first]:#x}; "
                f"{wrong.size} of {values.size} elements differ: {wrong[:16].tolist()}"
            )
    return None


class Comparison:
    def __init__(self, time_limit: float, producer: str | None = None) -> None:
        self.time_limit = time_limit
        self.producer = producer
        self.unproduced = 0
        self.workers: dict[Settings, Worker] = {}

    def failures(self, case: Case, candidates: list[Settings]) -> dict[Settings, str]:
        """If the reference itself fails, that alone is reported."""
        reference = REFERENCE + tuple(word for word in candidates[0] if word.startswith("REFCL_DEVICE="))
        workers = [self.workers.setdefault(settings, Worker(settings)) for settings in (reference, *candidates)]
        module = None
        if self.producer:
            command = [*shlex.split(self.producer), *shlex.split(case.options)]
            produced = subprocess.run(command, input=case.source.encode(), capture_output=True, check=False)
            if produced.returncode != 0:
                self.unproduced += 1
                return {}
            module = produced.stdout
        workers[0].submit(case)
        for worker in workers[1:]:
            worker.submit(replace(case, module=module))
        expected, *results = [worker.result(self.time_limit) for worker in workers]
        if isinstance(expected, str):
            return {reference: expected}
        verdicts = [result if isinstance(result, str) else difference(expected, result) for result in results]
        return {settings: verdict for settings, verdict in zip(candidates, verdicts, strict=True) if verdict}

    def shrink(self, case: Case, candidate: Settings) -> Case:
        """A smaller case that fails under the same settings, and with the same first word."""

        def symptoms(variant: Case) -> dict[Settings, str]:
            failures = self.failures(variant, [candidate])
            return {settings: verdict.partition(":")[0] for settings, verdict in failures.items()}

        original = symptoms(case)
        return shrink(case, lambda simpler: symptoms(simpler) == original) if original else case

    def close(self) -> None:
        for worker in self.workers.values():
            worker.stop()


def seed_range(text: str) -> range:
    first, colon, end = text.partition(":")
    if not (seeds := range(int(first), int(end) if colon else int(first) + 1)) or seeds.start < 0:
        raise ValueError(text)
    return seeds


def setting(text: str) -> str:
    if "=" not in text:
        raise ValueError(text)
    return text


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("seeds", metavar="SEEDS", type=seed_range, help="a seed, or FIRST:END without END itself")
    add("--target", action="append", help="only this REFCL_TARGET; may be repeated")
    add("--rotate", action="store_true", help="give each seed one of the targets, in turn, and not all")
    add(
        "--with",
        dest="settings",
        metavar="VARIABLE=VALUE",
        type=setting,
        nargs="+",
        help="in place of those that seeds take in turn",
    )
    add(
        "--spirv",
        metavar="COMMAND",
        help="under the fast schedule, run the SPIR-V that this writes when it is given the source and its options",
    )
    add("--timeout", metavar="SECONDS", type=float, default=120, help="when a kernel counts as hung (%(default)s)")
    add("--shrink", action="store_true", help="print each failing kernel, with all taken out that the failure allows")
    add("--show", action="store_true", help="only print the sources and launches")
    add("--here", action="store_true", help="only run, in this process and its environment, for a debugger")
    add(
        "--source",
        metavar="FILE",
        type=Path,
        help="run this edited output of --show or --shrink with the seed's launch",
    )
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    targets, failed = arguments.target or machine_targets(), []
    comparison = Comparison(arguments.timeout, arguments.spirv)
    for seed in arguments.seeds:
        case = generate(seed)
        if arguments.source:
            case = replace(case, text=arguments.source.read_text().partition("\n// ")[0], marked="")
        if arguments.show:
            print(case)
        elif arguments.here:
            print(execute(case))
        else:
            variant = with_device_for(case, arguments.settings or variant_for(seed, case))
            chosen = [targets[seed // len(VARIANTS) % len(targets)]] if arguments.rotate else targets
            candidates = [(f"REFCL_TARGET={target}", *variant) for target in chosen]
            failures = comparison.failures(case, candidates)
            for settings, verdict in failures.items():
                print(f"seed {seed}, {' '.join(settings)}: {verdict}", flush=True)
            if failures:
                failed.append(seed)
                if arguments.shrink:
                    print(comparison.shrink(case, next(filter(failures.get, candidates), candidates[0])), flush=True)
    comparison.close()
    if not arguments.show and not arguments.here:
        print(f"{len(arguments.seeds)} kernels at {', '.join(targets)}: {len(failed)} failed", *failed)
    if comparison.unproduced:
        print(f"{comparison.unproduced} were left out, because the command made no SPIR-V of them")
    return 1 if failed or comparison.unproduced >= len(arguments.seeds) else 0


if __name__ == "__main__":
    sys.exit(main())
