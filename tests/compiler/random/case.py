"""A kernel and its launch, as plain data."""

import math
import re
from dataclasses import dataclass

from pieces import plain

# Where the parameters go in the text. Only those that it names are declared, so a shrunken kernel has few.
PARAMETERS = "@parameters@"


@dataclass(frozen=True)
class Range:
    size: tuple[int, ...]
    # None leaves the choice to the driver.
    local_size: tuple[int, ...] | None
    offset: tuple[int, ...]

    @property
    def items(self) -> int:
        return math.prod(self.size)

    @property
    def most_items_in_group(self) -> int:
        return math.prod(self.local_size or self.size)

    @property
    def most_groups(self) -> int:
        return math.prod(map(lambda size, local: -(-size // local), self.size, self.local_size or (1, 1, 1)))


@dataclass(frozen=True)
class Argument:
    name: str
    # What comes before the name in the parameter list.
    declared_as: str
    scalar: str


@dataclass(frozen=True)
class Value(Argument):
    value: int


@dataclass(frozen=True)
class Local(Argument):
    count: int


@dataclass(frozen=True)
class Buffer(Argument):
    count: int
    is_output: bool
    # Chooses the contents.
    seed: int
    # An inaccessible page follows the last element, or else precedes the first.
    ends_at_page: bool


@dataclass(frozen=True)
class Image(Buffer):
    """Two-dimensional, with four channels."""

    width: int


@dataclass(frozen=True)
class Case:
    # With the marks of pieces.py.
    text: str
    options: str
    range: Range
    all_arguments: tuple[Argument, ...]
    # SPIR-V that was made of the source, to be run in its place.
    module: bytes | None = None

    @property
    def arguments(self) -> list[Argument]:
        words = set(re.findall(r"\w+", self.text))
        return [argument for argument in self.all_arguments if argument.name in words]

    @property
    def source(self) -> str:
        parameters = ",".join(f"\n    {argument.declared_as} {argument.name}" for argument in self.arguments)
        return plain(self.text).replace(PARAMETERS, parameters)

    def __str__(self) -> str:
        return self.source + "".join(f"// {fact}\n" for fact in (self.options, self.range, *self.arguments))
