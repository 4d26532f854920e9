"""A kernel and its launch, as oracle/fuzz/kernels/kernel.hpp has them."""

import re
from dataclasses import dataclass, field

# Where the parameters go in the text. Only those that it names are declared, so a shrunken kernel has few.
PARAMETERS = "@parameters@"


@dataclass(frozen=True)
class Range:
    size: tuple[int, ...]
    # None leaves the choice to the driver.
    local_size: tuple[int, ...] | None
    offset: tuple[int, ...]


@dataclass(frozen=True)
class Argument:
    kind: str
    name: str
    declared_as: str
    scalar: str
    count: int
    value: int = 0
    is_output: bool = False
    width: int = 0
    first_bytes: bytes = field(default=b"", repr=False)
    # An inaccessible page follows the last element, or else precedes the first.
    ends_at_page: bool = True


@dataclass(frozen=True)
class Case:
    text: str
    options: str
    range: Range
    all_arguments: tuple[Argument, ...]
    # The text with the marks around its pieces.
    marked: str = ""
    # SPIR-V that was made of the source, to be run in its place.
    module: bytes | None = None

    @property
    def arguments(self) -> list[Argument]:
        words = set(re.findall(r"\w+", self.text))
        return [argument for argument in self.all_arguments if argument.name in words]

    @property
    def source(self) -> str:
        parameters = ",".join(f"\n    {argument.declared_as} {argument.name}" for argument in self.arguments)
        return self.text.replace(PARAMETERS, parameters)

    def __str__(self) -> str:
        return self.source + "".join(f"// {fact}\n" for fact in (self.options, self.range, *self.arguments))
