"""OpenCL C's scalar and vector types."""

from dataclasses import dataclass

SIGNED = {8: "char", 16: "short", 32: "int", 64: "long"}
REAL = {16: "half", 32: "float", 64: "double"}
BITS = {name: bits for bits in SIGNED for name in (SIGNED[bits], "u" + SIGNED[bits], REAL.get(bits)) if name}
WIDTHS = (1, 2, 3, 4, 8, 16)


@dataclass(frozen=True)
class Type:
    scalar: str
    width: int = 1

    def __str__(self) -> str:
        return self.scalar + self.suffix

    @property
    def suffix(self) -> str:
        return str(self.width) if self.width > 1 else ""

    @property
    def bits(self) -> int:
        return BITS[self.scalar]

    @property
    def is_real(self) -> bool:
        return self.scalar in REAL.values()

    @property
    def element(self) -> "Type":
        return Type(self.scalar)

    @property
    def unsigned(self) -> "Type":
        return Type("u" + SIGNED[self.bits], self.width)


INT, UINT, FLOAT = Type("int"), Type("uint"), Type("float")
