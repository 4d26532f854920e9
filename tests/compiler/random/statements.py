"""Blocks, and statements on values: variables, private arrays, structures, pointers and stores."""

import accesses
from case import Image
from draft import Level, Scope, Variable
from expressions import below, condition, convert, element_of, expression, literal, swizzle, wrapping
from pieces import optional
from value_types import UINT, WIDTHS, Type

# Each function has this variable. Values and the path taken are mixed into it, so that few are without effect.
TRACE = Variable("h", UINT, writable=False)


def mix(scope: Scope, text: str, type: Type) -> str:
    """Mixes a scalar, or one component of a vector, into the trace."""
    text = convert(scope, text, type, type.element)
    text = f"BITS({type.element.unsigned}, {text})" if type.is_real else text
    return f"h = h * 31 + (uint)({f'(ulong){text} * 0x100000001UL >> 32' if type.bits == 64 else text});"


def own_pattern(scope: Scope) -> accesses.Pattern:
    return accesses.own_pattern(scope, lambda limit: below(scope, Level.ITEM, limit))


def observe(scope: Scope, variables: list[Variable]) -> str:
    lines = []
    for variable in variables:
        if variable.length and variable.writable:
            lines.append(
                f"for (int j = 0; j < {variable.length}; ++j) {mix(scope, f'{variable.name}[j]', variable.type)}"
            )
        elif variable.type.width > 1 or scope.chance(0.3):
            value = element_of(scope, variable, Level.ITEM)
            own = accesses.Pattern("i", scope.draft.range.items, family=variable.name)
            lines.append(accesses.store(scope, variable.type, own, value))
        else:
            lines.append(mix(scope, element_of(scope, variable, Level.ITEM), variable.type))
    return "".join(optional(line) + "\n" for line in lines)


def block(scope: Scope) -> str:
    """Takes a scope of its own."""
    outer = len(scope.variables)
    count = min(scope.random.choice([1, 1, 2, 2, 3, 4]), max(scope.draft.statements_left, 1))
    text = "".join(scope.statement() for _ in range(count))
    if scope.chance(0.3):
        text += optional(f"h = h * 31 + {scope.random.randrange(99)};") + "\n"
    return f"{{\n{text}{observe(scope, scope.variables[outer:])}}}"


def define(scope: Scope, type: Type, level: Level, value: str) -> str:
    name = scope.draft.new_name("v")
    scope.variables.append(Variable(name, type, level))
    return f"{type} {name} = {value};"


def combine(scope: Scope, type: Type, left: str, right: str) -> str:
    if type.is_real:
        return scope.random.choice([f"{left} + {right}", f"{right} - {left}", f"{left} * ({type})(0.5f) + {right}"])
    return wrapping(type, left, scope.random.choice("++-^"), right)


def assignable(scope: Scope) -> list[Variable]:
    return [variable for variable in scope.variables if variable.writable and variable.level >= scope.flow]


def declaration(scope: Scope) -> str:
    type, level = scope.any_type(), scope.any_level()
    # A uniform start does not make a variable uniform.
    return define(scope, type, scope.random.choice([level, Level.ITEM]), expression(scope, type, level))


def assignment(scope: Scope) -> str | None:
    random = scope.random
    if not (variables := assignable(scope)):
        return None
    variable = random.choice(variables[-random.choice([3, 99]) :])
    type, target = variable.type, element_of(scope, variable, variable.level)
    if type.width > 1 and scope.chance(0.4):
        width = random.choice([width for width in WIDTHS if width <= type.width])
        dynamic = width == 1 and scope.chance(0.6)
        target += (
            f"[{below(scope, variable.level, type.width)}]"
            if dynamic
            else swizzle(random.sample(range(type.width), width))
        )
        type = Type(type.scalar, width)
    value = expression(scope, type, scope.any_level(variable.level), random.choice([0, 1, 1, 1, 2]))
    text = f"{target} = {combine(scope, type, target, value) if scope.chance(0.7) else value}"
    if variable.level == Level.ITEM and scope.chance(0.1):
        first, second = condition(scope, Level.ITEM), condition(scope, Level.ITEM)
        return f"h += {first} {random.choice(['&&', '||'])} ({text}, {second});"
    return text + ";"


def store(scope: Scope) -> str:
    type, pattern = scope.any_type(), own_pattern(scope)
    value = expression(scope, type, scope.any_level())
    if type.width != 3 and scope.chance(0.3):
        element = f"{scope.draft.buffer(type, pattern.count, pattern.family)}[{pattern.index}]"
        text = f"{element} = {combine(scope, type, element, value)};"
        return f"if ({pattern.guard}) {text}" if pattern.guard else text
    return accesses.store(scope, type, pattern, value)


def image_write(scope: Scope) -> str:
    draft, scalar, width = scope.draft, scope.random.choice(["float", "uchar", "half"]), scope.random.randint(1, 20)
    name, count = draft.new_name("image"), 4 * width * -(-draft.range.items // width)
    draft.arguments[name] = Image(name, "write_only image2d_t", scalar, count, True, width, True, width)
    return (
        f"write_imagef({name}, (int2)(i % {width}, i / {width}), {expression(scope, Type('float', 4), Level.ITEM, 0)});"
    )


def array(scope: Scope) -> str:
    random, type, name = scope.random, scope.any_type(), scope.draft.new_name("a")
    length = random.choice([2, 3, 4, 5, 8, 17, 17, 300 if scope.depth == 0 else 2])
    level = random.choice([scope.any_level(), Level.ITEM])
    if scope.chance(0.15):
        elements = ", ".join(literal(scope, type) for _ in range(min(length, 5)))
        scope.draft.definitions.append(optional(f"constant {type} {name}[] = {{{elements}}};"))
        scope.variables.append(Variable(name, type, Level.GROUP, min(length, 5), writable=False, is_private=False))
        return assignment(scope) or store(scope)
    if scope.chance(0.5):
        elements = ", ".join(expression(scope, type, scope.any_level(level), 0) for _ in range(random.randint(1, 2)))
        text = f"{type} {name}[{length}] = {{{elements}}};"
    else:
        value = combine(scope, type, f"(({type})(j))", expression(scope, type, level, 0))
        text = f"{type} {name}[{length}];\nfor (int j = 0; j < {length}; ++j) {name}[j] = {value};"
    scope.variables.append(Variable(name, type, level, length))
    return text


def other_view(scope: Scope) -> str | None:
    """Uses part of a private array as a vector, or as bytes."""
    arrays = [v for v in assignable(scope) if v.is_private and v.length and v.level == Level.ITEM and v.type.width != 3]
    if not arrays:
        return None
    variable = scope.random.choice(arrays)
    type, count = variable.type, int(variable.length) * variable.type.width
    if not type.is_real and scope.chance(0.5):
        byte = f"((uchar*){variable.name})[{below(scope, Level.ITEM, count * type.bits // 8)}]"
        return f"h += {byte};\n{byte} = {expression(scope, Type('uchar'), Level.ITEM, 0)};"
    width = scope.random.choice([width for width in WIDTHS[1:] if width <= count])
    source, target = (f"({type.scalar}*){variable.name} + {below(scope, Level.ITEM, count - width + 1)}" for _ in "st")
    return f"vstore{width}(vload{width}(0, {source}), 0, {target});"


def structure(scope: Scope) -> str:
    """Two of a new type, one of which is copied whole."""
    random, draft = scope.random, scope.draft
    # Without padding, it can go to and from a buffer.
    packed = scope.chance(0.4)
    types = [scope.any_type().element] * 3 if packed else [scope.any_type() for _ in range(3)]
    tag, length = draft.new_name("Record"), random.randint(2, 4)
    draft.definitions.append(
        optional(f"typedef struct {{ {types[0]} a; {types[1]} b[{length}]; {types[2]} c; }} {tag};")
    )

    def initializer() -> str:
        if packed and scope.chance(0.6):
            return f"((global const {tag}*){draft.buffer(types[0], draft.range.items * (length + 2))})[i]"
        a, b, c = (expression(scope, type, scope.any_level(), 0) for type in types)
        return f"{{{a}, {{{b}}}, {c}}}"

    pair = draft.new_name("s")
    text = f"{tag} {pair}[2];\n" + "".join(f"{{ {tag} t = {initializer()}; {pair}[{k}] = t; }}\n" for k in range(2))
    chosen = f"{pair}[{random.choice(['0', 'g % 2', 'u % 2', 'u / 8 % 2'])}]"
    fields = [
        Variable(f"{chosen}.a", types[0]),
        Variable(f"{chosen}.b", types[1], length=length),
        Variable(f"{chosen}.c", types[2]),
    ]
    text += block(scope.inner(Level.GROUP, fields)) + "\n" if scope.may_nest() else ""
    copy = f"{pair}[{below(scope, Level.ITEM, 2)}] = {pair}[{below(scope, Level.ITEM, 2)}];"
    text += optional(f"if ({condition(scope, scope.any_level())}) {copy}")
    if packed:
        buffer = draft.buffer(types[0], draft.range.items * (length + 2), tag)
        text += "\n" + optional(f"((global {tag}*){buffer})[i] = {chosen};")
    scope.variables += fields
    return text


def pointer(scope: Scope) -> str:
    """One that is chosen at run time from two arrays, two buffers or two address spaces."""
    draft, name, items = scope.draft, scope.draft.new_name("p"), scope.draft.range.items
    private = [
        v for v in scope.variables if v.writable and v.is_private and v.level == Level.ITEM and v.type.width != 3
    ]
    choice = condition(scope, scope.any_level())
    if private and scope.chance(0.6):
        first = scope.random.choice(private)
        type, space = first.type, ""
        second = scope.random.choice([variable for variable in private if variable.type == type])
        targets = [f"&{element_of(scope, variable, Level.ITEM)}" for variable in (first, second)]
        if scope.chance(0.3):
            targets[1] = f"({type}*)({draft.buffer(type, items, name)} + i)"
    else:
        type, space = scope.any_type(), "global "
        type = type.element if type.width == 3 else type
        second_index = scope.random.choice(["i", "i", f"({items - 1} - i)"])
        targets = [f"{draft.buffer(type, items, name)} + i", f"{draft.buffer(type, items, (name, 2))} + {second_index}"]
    text = f"{space}{type}* {name} = {choice} ? {targets[0]} : {targets[1]};\n"
    value = combine(scope, type, f"(*{name})", expression(scope, type, Level.ITEM, 0))
    scope.variables.append(Variable(f"(*{name})", type, is_private=False))
    return text + optional(f"*{name} = {value};")


def second_result(scope: Scope) -> str | None:
    """A built-in that writes through a pointer."""
    type = scope.any_type()
    if not type.is_real or type.width > 4:
        return None
    function, argument = (
        scope.random.choice(["fract", "modf", "sincos", "frexp"]),
        expression(scope, type, Level.ITEM, 0),
    )
    second = Type("int", type.width) if function == "frexp" else type
    text = define(scope, second, Level.ITEM, f"({second})(0)")
    return f"{text}\n{define(scope, type, Level.ITEM, f'{function}({argument}, &{scope.variables[-1].name})')}"
