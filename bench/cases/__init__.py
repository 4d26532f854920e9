"""Each module here makes the input and the expected output for the .cl file of its name, or for a library."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench.cases import (
    arithmetic,
    clblast,
    cooperative,
    divergent,
    matrices,
    numerical,
    processing,
    solvers,
    stencils,
    streaming,
    sub_groups,
)
from bench.workload import Problem, Workload


@dataclass(frozen=True)
class Case:
    name: str
    source: str
    make: Callable[[Problem], Workload]


def kernel_cases() -> list[Case]:
    cases = []
    modules = (
        streaming,
        matrices,
        cooperative,
        stencils,
        divergent,
        arithmetic,
        numerical,
        solvers,
        processing,
        sub_groups,
    )
    for module in modules:
        kind = module.__name__.rpartition(".")[2]
        source = (Path(__file__).parent.parent / "kernels" / f"{kind}.cl").read_text()
        cases += [Case(f"{kind}/{make.__name__}", source, make) for make in module.CASES]
    return cases


def clblast_cases() -> list[Case]:
    return [Case(f"clblast/{make.__name__}", "", make) for make in clblast.CASES]
