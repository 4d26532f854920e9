"""The state of a kernel while it is being written: its arguments so far, and what the next statement may do."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from random import Random

from case import Argument, Buffer, Range, Value
from pieces import optional
from value_types import Type


class Level(IntEnum):
    """The most by which a value, or the path taken, may differ within a work-group."""

    GROUP = 0
    SUB_GROUP = 1
    ITEM = 2


@dataclass(frozen=True)
class Variable:
    """Anything that can be read by its name alone, or with an index below `length`."""

    name: str
    type: Type
    level: Level = Level.ITEM
    length: int | str = 0
    writable: bool = True
    is_private: bool = True


# Writes one statement, or gives None where that kind is not legal.
Kind = Callable[["Scope"], str | None]


@dataclass
class Draft:
    random: Random
    features: set[str]
    range: Range
    types: list[Type]
    kinds: dict[Kind, float]
    statements_left: int
    arguments: dict[Hashable, Argument] = field(default_factory=dict)
    # What precedes the kernel, and what its outermost block begins with.
    definitions: list[str] = field(default_factory=list)
    local_arrays: dict[str, tuple[Type, int]] = field(default_factory=dict)
    names: int = 0

    def new_name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def known(self, value: int, scalar: str = "int") -> str:
        """A number that the compiler may or may not get to see."""
        if self.random.random() < 0.5:
            return f"{value}{'u' * (scalar == 'uint')}"
        if (scalar, value) not in self.arguments:
            self.arguments[scalar, value] = Value(self.new_name("arg"), scalar, scalar, value)
        return self.arguments[scalar, value].name

    def buffer(self, type: Type, count: int, use: Hashable = None, may_be_constant: bool = False) -> str:
        """An input, or with `use` an output. Accesses share an output only if they name the same use."""
        key, random = (type, count, use, may_be_constant), self.random
        if key not in self.arguments:
            space = "global" if use else "constant" if may_be_constant and random.random() < 0.1 else "global const"
            declared_as = f"{space} {type}*{' restrict' * (random.random() < 0.2)}"
            name, seed, at_end = self.new_name("out" if use else "in"), random.getrandbits(16), random.random() < 0.75
            self.arguments[key] = Buffer(name, declared_as, type.scalar, count * type.width, bool(use), seed, at_end)
        return self.arguments[key].name


@dataclass
class Scope:
    draft: Draft
    variables: list[Variable]
    # Barriers need GROUP, and so does assigning to a variable of that level.
    flow: Level = Level.GROUP
    # The statements that leave this block, each with the level that the code around their target has allowed for.
    jumps: dict[str, Level] = field(default_factory=dict)
    depth: int = 0
    may_repeat: bool = False

    @property
    def random(self) -> Random:
        return self.draft.random

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def has(self, feature: str) -> bool:
        return feature in self.draft.features

    def any_type(self) -> Type:
        return self.random.choice(self.draft.types)

    def any_level(self, at_most: Level = Level.ITEM) -> Level:
        levels = [Level.GROUP, Level.ITEM, Level.ITEM]
        levels += [Level.GROUP] * 2 * self.has("barriers") + [Level.SUB_GROUP] * 2 * self.has("sub_groups")
        return min(self.random.choice(levels), at_most)

    def inner(self, level: Level, variables: Sequence[Variable] = (), jumps: Sequence[str] = ()) -> "Scope":
        flow = max(self.flow, level)
        return replace(
            self,
            variables=[*self.variables, *variables],
            flow=flow,
            jumps=self.jumps | dict.fromkeys(jumps, flow),
            depth=self.depth + 1,
            may_repeat=self.may_repeat or "continue;" in jumps,
        )

    def statement(self) -> str:
        self.draft.statements_left -= 1
        while True:
            (kind,) = self.random.choices(list(self.draft.kinds), list(self.draft.kinds.values()))
            if text := kind(self):
                return optional(text) + "\n"

    def may_nest(self) -> bool:
        return self.depth < 4 and self.draft.statements_left > 0
