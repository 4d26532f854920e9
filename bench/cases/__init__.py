"""The kernel cases. Each module here makes the input and the expected output for the .cl file of its name."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench.cases import arithmetic, cooperative, divergent, matrices, stencils, streaming
from bench.workload import Problem, Workload


@dataclass(frozen=True)
class Case:
    name: str
    source: Path
    make: Callable[[Problem], Workload]


def all_cases() -> list[Case]:
    cases = []
    for module in (streaming, matrices, cooperative, stencils, divergent, arithmetic):
        kind = module.__name__.rpartition(".")[2]
        source = Path(__file__).parent.parent / "kernels" / f"{kind}.cl"
        cases += [Case(f"{kind}/{make.__name__}", source, make) for make in module.CASES]
    return cases
