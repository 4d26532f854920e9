"""Branches, loops, jumps and calls. Every loop has a counter that ends it within a few rounds."""

import re

from draft import Level, Scope, Variable
from expressions import below, condition, convert, expression
from pieces import optional
from statements import TRACE, assignment, block, combine, define, mix, observe, store
from value_types import INT, UINT

LOOP_JUMPS = ("break;", "continue;")


def names_in(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def id_variables(scope: Scope, body: str) -> str:
    """Declares those that a function's body names: the linear global id in three types, and the group's geometry."""
    extent, known = scope.draft.range, scope.draft.known

    def linear(parts: list[str], sizes: list[str]) -> str:
        text = parts[-1]
        for part, size in zip(parts[-2::-1], sizes[-2::-1], strict=True):
            text = f"({text}) * {size} + {part}"
        return text

    def each(function: str) -> list[str]:
        return [f"{function}({dimension})" for dimension in range(len(extent.size))]

    def global_id(type: str) -> str:
        if scope.chance(0.25):
            return "get_global_linear_id()"
        parts = []
        for dimension, offset in enumerate(extent.offset):
            # A large offset makes the 32-bit difference wrap, which an int must not.
            cast = "uint" if type == "int" and offset > 1 << 30 else type
            start = f" - ({cast})get_global_offset({dimension})" if offset else ""
            parts.append(f"({cast})get_global_id({dimension}){start}")
        return linear([f"({part})" for part in parts], [known(size) for size in extent.size])

    local_id = linear(each("get_local_id"), each("get_local_size"))
    lines = {
        "i": f"const int i = {global_id('int')};",
        "u": f"const uint u = {global_id('uint')};",
        "z": f"const size_t z = {global_id('size_t')};",
        "l": f"const uint l = {scope.random.choice([local_id, 'get_local_linear_id()'])};",
        "ls": f"const uint ls = {' * '.join(each('get_local_size'))};",
        "g": f"const uint g = {linear(each('get_group_id'), each('get_num_groups'))};",
    }
    used = names_in(body)
    return "".join(optional(line) + "\n" for name, line in lines.items() if name in used)


def branch(scope: Scope) -> str | None:
    if not scope.may_nest():
        return None
    level = scope.any_level()
    text = f"if ({condition(scope, level)}) {block(scope.inner(level))}"
    if scope.chance(0.2):
        level = max(level, other := scope.any_level())
        text += optional(f" else if ({condition(scope, other)}) {block(scope.inner(level))}")
    return text + optional(f" else {block(scope.inner(level))}") if scope.chance(0.5) else text


def switch(scope: Scope) -> str | None:
    if not scope.may_nest():
        return None
    level, labels = scope.any_level(), [f"case {value}:" for value in scope.random.sample(range(5), 3)]
    labels.insert(scope.random.randrange(4), scope.random.choice(["default:", "case 9:"]))
    text = f"switch ({expression(scope, UINT, level, 0)} % 5) {{\n"
    for label in labels:
        body = block(scope.inner(level, jumps=["break;"])) if scope.may_nest() and scope.chance(0.6) else "h += 7;"
        text += optional(f"{label} {body}{' break;' * scope.chance(0.7)}") + "\n"
    return text + "}"


def loop_body(scope: Scope, level: Level, variables: list[Variable]) -> str:
    """A loop that all enter alike may still be left by a few."""
    inner = scope.inner(max(level, scope.any_level()), variables, LOOP_JUMPS)
    exit = optional(jump(inner, LOOP_JUMPS) or "") + "\n" if scope.chance(0.4) else ""
    parts = [exit, block(inner) + "\n", optional("h = h * 31 + 1;") + "\n" if scope.chance(0.7) else ""]
    return f"{{\n{''.join(scope.random.sample(parts, len(parts)))}}}"


def counted_loop(scope: Scope) -> str | None:
    """The counter and a second value are uniform in each round, but need not be after the loop."""
    if not scope.may_nest():
        return None
    random, level, draft = scope.random, scope.any_level(), scope.draft
    k, n, w, type = draft.new_name("k"), draft.new_name("n"), draft.new_name("w"), scope.any_type()
    limit = draft.known(random.choice([0, 1, 2, 3, 3, 4, 4, 5, 5]))
    if level > Level.GROUP or scope.chance(0.2):
        limit = f"({expression(scope, UINT, level, 0)} + 3) % 6"
    text = f"int {k} = 0, {n} = {limit};\n"
    variables = [Variable(k, INT, Level.GROUP, writable=False)]
    step, more = f"++{k}", f" && {condition(scope, level, 0)}" * scope.chance(0.25)
    if scope.chance(0.4):
        text += optional(f"{type} {w} = {expression(scope, type, Level.GROUP, 0)};") + "\n"
        step = f"({optional(f'{w} = {combine(scope, type, w, convert(scope, k, INT, type))}, ')}{step})"
        variables.append(Variable(w, type, Level.GROUP, writable=False))
    body = loop_body(scope, level, variables)
    loops = [
        f"for (; {k} < {n}{more}; {step}) {body}",
        f"for (; {k} < {n}{more}; {step}) {body}",
        f"while ({step} <= {n}{more}) {body}",
        f"do {body} while ({step} < {n}{more});",
        f"for (;;) {{\nif ({step} > {n}) break;\n{body[2:]}",
    ]
    after = [Variable(variable.name, variable.type, writable=False) for variable in variables if scope.chance(0.7)]
    scope.variables += after
    return text + random.choice(loops)


def walking_loop(scope: Scope) -> str | None:
    """An index or a pointer goes through a buffer."""
    if not scope.may_nest():
        return None
    random, draft, items, type = scope.random, scope.draft, scope.draft.range.items, scope.any_type()
    type = type.element if type.width == 3 else type
    p, level = draft.new_name("p"), scope.any_level()
    match random.choice(["grid", "span", "column"]):
        case "grid":
            count, level = random.randint(1, 3 * items), Level.ITEM
            index_type = random.choice(["int", "uint", "size_t"])
            head = f"{index_type} {p} = i; {p} < {draft.known(count)}; {p} += {draft.known(items)}"
            element = Variable(f"{draft.buffer(type, count, p)}[{p}]", type, is_private=False)
        case "span":
            buffer, start = draft.buffer(type, 8), scope.any_level(level)
            head = f"global const {type} *{p} = {buffer} + {below(scope, start, 5)}, *{p}_end = {buffer} + 4 + "
            head += f"{below(scope, level, 5)}; {p} != {p}_end; ++{p}"
            element = Variable(f"(*{p})", type, start, writable=False, is_private=False)
        case _:
            buffer, step = draft.buffer(type, 4 * items, p), draft.known(items)
            head = f"global {type} *{p} = {buffer} + i, *{p}_end = {p} + {below(scope, level, 4)} * {items}; "
            head += f"{p} < {p}_end; {p} += {step}"
            element = Variable(f"(*{p})", type, is_private=False)
    use = mix(scope, element.name, type)
    if element.writable and scope.chance(0.5):
        use = f"{element.name} = {combine(scope, type, element.name, expression(scope, type, Level.ITEM, 0))};"
    return f"for ({head}) {{\n{optional(use)}\n{loop_body(scope, level, [element])[2:]}"


def jump(scope: Scope, among: tuple[str, ...] = ()) -> str | None:
    jumps = [(text, level) for text, level in scope.jumps.items() if scope.flow <= level and text in (among or [text])]
    if not jumps:
        return None
    text, allowed = scope.random.choice(jumps)
    level = allowed if scope.chance(0.7) else scope.any_level(allowed)
    test = condition(scope, level)
    if "return" in text:  # Rarely, or little else would run.
        test = f"{test} && {condition(scope, level, 0)}"
    last = (assignment(scope.inner(level)) or store(scope)) if scope.chance(0.4) else ""
    return f"if ({test}) {{\n{optional(last)}\n{text}\n}}"


def forward_goto(scope: Scope) -> str | None:
    """Out of nested blocks, or from one arm of a branch into the other."""
    if not scope.may_nest():
        return None
    level, label = scope.any_level(), scope.draft.new_name("label")
    inner = scope.inner(level, jumps=[f"goto {label};"])
    skipped = f"{block(inner)[:-1]}{optional(jump(inner, (f'goto {label};',)) or '')}\n{inner.statement()}}}"
    if scope.chance(0.5):
        return f"{skipped}\n{label}:;"
    return f"if ({condition(scope, level)}) {skipped} else {{\n{label}: {block(scope.inner(level))}\n}}"


def irreducible_loop(scope: Scope) -> str | None:
    if not scope.may_nest():
        return None
    level, fuel, top, middle = scope.any_level(), *map(scope.draft.new_name, ["k", "label", "label"])
    text = f"int {fuel} = {below(scope, level, 4)};\nif ({condition(scope, level)}) goto {middle};\n"
    for label in (top, middle):
        inner = scope.inner(level)
        inner.may_repeat = True
        text += f"{label}: {block(inner)}\n"
    return text + f"if ({fuel}-- > 0) goto {top};"


def call(scope: Scope) -> str | None:
    """Defines a function and calls it, once or twice."""
    if not scope.may_nest():
        return None
    random, draft, type = scope.random, scope.draft, scope.any_type()
    name, level = draft.new_name("function"), scope.any_level()
    value = Variable(draft.new_name("v"), scope.any_type(), level)
    variables, parameters, passed = [TRACE, value], ["uint h", f"{value.type} {value.name}"], []
    if private := [v for v in scope.variables if v.writable and v.is_private and v.level == Level.ITEM]:
        lent, p = random.choice(private), draft.new_name("p")
        variables.append(Variable(p if lent.length else f"(*{p})", lent.type, length=lent.length))
        parameters.append(f"{random.choice(['', 'private '])}{lent.type}* {p}")
        passed.append(f"(private {lent.type}*){'' if lent.length else '&'}{lent.name}")

    flow = max(scope.flow, scope.any_level())
    inner = Scope(draft, variables, flow, depth=scope.depth + 1, may_repeat=True)
    inner.jumps[f"return {convert(scope, 'h', UINT, type)};"] = flow
    body = block(inner)[2:-1] + observe(inner, [value])
    body += (
        f"return {combine(scope, type, convert(scope, '(h % 99)', UINT, type), expression(inner, type, Level.ITEM))};"
    )
    body = id_variables(scope, body) + body
    outer = {argument.name: argument.declared_as for argument in draft.arguments.values()}
    outer |= {array: f"local {element}*" for array, (element, _) in draft.local_arrays.items()}
    used = sorted(names_in(body) & outer.keys())
    parameters += [f"{outer[argument]} {argument}" for argument in used]
    attributes = random.choice(["__attribute__((noinline)) ", "__attribute__((noinline)) static ", ""])
    draft.definitions.append(optional(f"{attributes}{type} {name}({', '.join(parameters)}) {{\n{body}\n}}"))

    def invocation() -> str:
        return f"{name}({', '.join(['h', expression(scope, value.type, level, 0), *passed, *used])})"

    text = define(scope, type, Level.ITEM, invocation())
    if scope.chance(0.3):
        text += "\n" + optional(f"if ({condition(scope, flow)}) {scope.variables[-1].name} = {invocation()};")
    return text
