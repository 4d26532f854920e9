"""Loads and stores of global memory. Each buffer is just large enough, so one element too far is a fault."""

import math
from collections.abc import Callable, Hashable
from typing import NamedTuple

from draft import Level, Scope
from value_types import Type

# Writes an expression whose value is below the given number.
Below = Callable[[int], str]


class Pattern(NamedTuple):
    index: str
    count: int
    # Where there is one, only work-items for which it holds may make the access.
    guard: str = ""
    # Patterns of one family give each element to the same work-item.
    family: Hashable = None


def own_pattern(scope: Scope, below: Below) -> Pattern:
    """No two work-items get the same element."""
    random, known, items = scope.random, scope.draft.known, scope.draft.range.items
    i, k, cut = random.choice("iuz"), random.choice([2, 3, 4]), random.randint(1, items)
    shift = random.randint(1, min(items, 20))
    kinds = ["contiguous"] * 4 + ["masked"] * 2
    kinds += ["displaced", "reversed", "strided", "row", "column", "even", "permuted"] * scope.has("strides")
    kinds += ["int below zero", "uint wraps", "int wraps", "narrow wraps", "narrow wraps"] * scope.has("wrapping")
    kinds += ["one in group", "one in all"] * scope.has("single_items")
    match kind := random.choice(kinds):
        case "contiguous":
            return Pattern(i, items, family=kind)
        case "masked":
            return Pattern(i, cut, f"{i} < {known(cut)}", kind)
        case "displaced":
            return Pattern(f"{i} + {known(shift)}", items + shift, family=kind)
        case "reversed":
            return Pattern(f"{known(cut - 1)} - {i}", cut, f"{i} < {cut}" * (cut < items), kind)
        case "strided":
            place = random.randrange(k)
            return Pattern(f"{known(k)} * {i} + {place}", k * (items - 1) + place + 1, family=(kind, k))
        case "row":
            return Pattern(f"{k} * {i} + {below(k)}", k * items, family=kind)
        case "column":
            return Pattern(f"{below(k)} * {known(items)} + {i}", k * items, family=kind)
        case "even":
            return Pattern(f"{i} / 2", (items + 1) // 2, f"{i} % 2 == 0", kind)
        case "permuted":
            factor = next(factor for factor in range(k + 1, 99) if math.gcd(factor, items) == 1)
            return Pattern(f"{i} * {factor} % {known(items)}", items, family=(kind, factor))
        case "int below zero":
            return Pattern(f"i - {known(shift)}", max(items - shift, 1), f"i >= {shift}", (kind, shift))
        case "uint wraps":
            index = random.choice([f"u - {known(shift, 'uint')}", f"u + {known(2**32 - shift, 'uint')}"])
            return Pattern(index, cut, f"{index} < {known(cut, 'uint')}", (kind, shift))
        case "int wraps":
            index = f"(int)(u + {known(2**31 - shift, 'uint')})"
            return Pattern(f"{index} + 0x80000000L", max(items - shift, 1), f"{index} < 0", (kind, shift))
        case "narrow wraps":
            name, count = ("char", 1 << 8) if items <= 1 << 8 and scope.chance(0.8) else ("short", 1 << 16)
            step = random.choice("++-")
            start = -shift if step == "+" else shift
            unsigned = f"(u{name})({known(count + start)} {step} {i})"
            signed = f"(long)({name})({known(count // 2 + start)} {step} {i}) + {count // 2}"
            choice = random.randrange(2)
            return Pattern([unsigned, signed][choice], count, family=(kind, start, choice))
        case "one in group":
            chosen = random.choice(["0", "ls - 1", f"{shift} % ls"])
            return Pattern("g", scope.draft.range.most_groups, f"l == {chosen}", (kind, chosen))
    return Pattern("0", 1, f"{i} == {known(cut - 1)}", (kind, cut))


def shared_pattern(scope: Scope, level: Level, below: Below) -> Pattern:
    """For loads, whose result is of that level."""
    random, known, extent = scope.random, scope.draft.known, scope.draft.range
    i, k, items = random.choice("iuz"), random.choice([2, 3, 4, 8, 13]), extent.items
    kinds = ["gathered", "group"]
    if level == Level.ITEM:
        if scope.chance(0.6):
            return own_pattern(scope, below)
        kinds += ["clamped", "clamped", "limited", "window", "quotient", "remainder", "local"]
    match random.choice(kinds):
        case "gathered":
            return Pattern(below(4 * k), 4 * k)
        case "group":
            return Pattern("g", extent.most_groups)
        case "clamped":
            return Pattern(f"clamp(i + (int){below(k)} - {random.randrange(k)}, 0, {known(items - 1)})", items)
        case "limited":
            return Pattern(f"min(u + {k}, {known(items - 1, 'uint')})", items)
        case "window":
            return Pattern(f"{i} + {below(k)}", items + k - 1)
        case "quotient":
            return Pattern(f"{i} / {known(k)}", (items - 1) // k + 1)
        case "remainder":
            return Pattern(f"{i} % {known(k)}", k)
    return Pattern("l", extent.most_items_in_group)


def load(scope: Scope, type: Type, pattern: Pattern) -> str:
    index, count, guard, _ = pattern
    draft, width = scope.draft, type.width
    if type.scalar == "float" and scope.has("half_storage") and scope.chance(0.5):
        text = f"vload_half{type.suffix}({index}, {draft.buffer(Type('half'), count * width)})"
    elif width == 1 or (width != 3 and scope.chance(0.5)):
        text = f"{draft.buffer(type, count, may_be_constant=True)}[{index}]"
    elif scope.chance(0.7):
        text = f"vload{width}({index}, {draft.buffer(type.element, count * width)})"
    else:
        text = f"vload{width}(0, {draft.buffer(type.element, count + width - 1)} + ({index}))"
    return f"(({type})({guard} ? {text} : ({type})(1)))" if guard else text


def store(scope: Scope, type: Type, pattern: Pattern, value: str) -> str:
    index, count, guard, family = pattern
    draft, width = scope.draft, type.width
    if type.scalar in ("float", "double") and scope.has("half_storage") and scope.chance(0.5):
        rounding = scope.random.choice(["", "", "_rtz", "_rtp", "_rtn"])
        buffer = draft.buffer(Type("half"), count * width, (family, width))
        text = f"vstore_half{type.suffix}{rounding}({value}, {index}, {buffer});"
    elif width == 1 or (width != 3 and scope.chance(0.5)):
        text = f"{draft.buffer(type, count, family)}[{index}] = {value};"
    else:
        text = f"vstore{width}({value}, {index}, {draft.buffer(type.element, count * width, (family, width))});"
    return f"if ({guard}) {text}" if guard else text
