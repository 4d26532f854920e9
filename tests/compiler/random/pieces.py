"""Source text with marks around each piece that can give way to something simpler, and leave the kernel well-defined.

A piece is written «instead¦text», and pieces nest. What stands instead of a statement is empty; what stands instead of
an expression is a constant, and the same one for all expressions of a type.
"""

import re
from collections.abc import Callable
from typing import NamedTuple


class Piece(NamedTuple):
    start: int
    end: int
    instead: str


def optional(text: str, instead: str = "") -> str:
    return f"«{instead}¦{text}»"


def plain(text: str) -> str:
    """Without marks, and indented by its braces."""
    lines, depth = [], 0
    for line in filter(None, map(str.strip, re.sub("«[^¦]*¦|»", "", text).splitlines())):
        lines.append("  " * (depth - line.startswith("}")) + line + "\n")
        depth += line.count("{") - line.count("}")
    return "".join(lines)


def find_pieces(text: str) -> list[Piece]:
    """In the order of their starts."""
    pieces, unclosed = [], []
    for mark in re.finditer("«([^¦]*)¦|»", text):
        if mark[0] == "»":
            opening = unclosed.pop()
            pieces.append(Piece(opening.start(), mark.end(), opening[1]))
        else:
            unclosed.append(mark)
    return sorted(pieces)


def simpler_texts(text: str, piece: Piece) -> list[str]:
    """Without the piece; for an expression, also with each operand of its type in its place."""
    whole = text[piece.start : piece.end]
    operands = [whole[p.start : p.end] for p in find_pieces(whole)[1:] if piece.instead and p.instead == piece.instead]
    return [text[: piece.start] + simpler + text[piece.end :] for simpler in [piece.instead, *operands[:3]]]


def shrink(text: str, still_fails: Callable[[str], bool]) -> str:
    """Goes backwards, so that a variable's uses go before its declaration, and through statements first."""
    while True:
        before = text
        for statements in (True, False):
            for position in reversed(range(len(find_pieces(text)))):
                piece = find_pieces(text)[position]
                if statements == (not piece.instead):
                    text = next(filter(still_fails, simpler_texts(text, piece)), text)
        if text == before:
            return text
