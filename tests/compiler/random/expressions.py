"""Expressions with no side effect and exactly the type that is asked for.

Signed arithmetic cannot overflow, and neither the sign nor the payload of a NaN decides anything. Division by zero and
conversions out of range do occur: OpenCL C gives them some value, and refcl always the same one.
"""

import accesses
from case import Image
from draft import Level, Scope, Variable
from pieces import optional
from value_types import BITS, FLOAT, INT, UINT, WIDTHS, Type

MACROS = """#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define BITS(U, x) ((U)(isnan(x) ? (U)(0) : as_##U(x)))
#define NUMBER(T, x) (isnan(x) ? (T)(0) : (x))
"""

IDS = {
    Level.GROUP: ["g", "ls", "get_group_id(0)", "get_group_id(1)", "get_local_size(0)", "get_num_groups(0)"],
    Level.SUB_GROUP: ["get_sub_group_id()", "get_sub_group_id()", "get_sub_group_size()"],
    Level.ITEM: [*"iiull", "get_global_id(0)", "get_global_id(1)", "get_local_id(0)", "get_local_id(u % 4)"],
}

# {a}, {b} and {c} are operands of the type {T}, and {U} is the unsigned type of its size.
ANY_OPERATIONS = ["{a} < {b} ? {c} : {a}", "min({a}, {b})", "max({a}, {b})"]
INTEGER_OPERATIONS = [
    "{a} ^ {b}",
    "{a} & {b}",
    "{a} | {b}",
    "~{a}",
    "{a} >> {b}",
    "as_{T}(({U})(as_{U}({a}) << as_{U}({b})))",
]
INTEGER_OPERATIONS += ["({a} & ({T})(15)) * ({b} % ({T})(7)) - ({T})(3)", "{a} / ({T})(7)", "{a} >> 2"]
REAL_OPERATIONS = ["{a} + {b}", "{a} - {b}", "{a} * {b}", "{a} / {b}", "{a} * {b} + {c}", "{a} - {b} * {c}", "-{a}"]
INTEGER_BUILT_INS = [
    *(f"{name}({{a}})" for name in ["clz", "ctz", "popcount"]),
    *(f"{name}({{a}}, {{b}})" for name in ["add_sat", "sub_sat", "hadd", "rhadd", "mul_hi", "rotate"]),
    *(f"{name}({{a}}, {{b}}, {{c}})" for name in ["mad_sat", "bitselect", "select"]),
    *["as_{T}(abs({a}))", "as_{T}(abs_diff({a}, {b}))", "clamp({a}, ({T})(3), ({T})(99))"],
]
REAL_BUILT_INS = [
    *(f"{name}({{a}})" for name in ["fabs", "floor", "ceil", "rint", "round", "trunc", "sign"]),
    *(f"{name}({{a}}, {{b}})" for name in ["fmin", "fmax", "fdim", "step", "nextafter", "maxmag"]),
    *(f"{name}({{a}}, {{b}}, {{c}})" for name in ["fma", "mad", "mix"]),
    *[
        "sqrt(fabs({a}))",
        "copysign({a}, NUMBER({T}, {b}))",
        "clamp({a}, ({T})(-2), ({T})(3))",
        "ldexp({a}, (int)(u % 9))",
    ],
]
MATHS = [
    *(
        f"{name}({{a}})"
        for name in ["sin", "cos", "tan", "exp", "exp2", "exp10", "expm1", "tanh", "atan", "cbrt", "erf"]
    ),
    *(f"{name}({{a}})" for name in ["sinpi", "asinh", "cosh", "acos", "logb", "lgamma", "normalize"]),
    *(f"{name}(fabs({{a}}))" for name in ["log", "log2", "log10", "log1p", "rsqrt"]),
    *(f"{name}({{a}}, {{b}})" for name in ["atan2", "hypot", "fmod", "remainder", "pow", "dot", "distance"]),
    *["powr(fabs({a}), {b})", "pown({a}, ({I})(3))"],
]
FLOAT_MATHS = [
    "native_sin({a})",
    "native_exp({a})",
    "native_log(fabs({a}))",
    "native_divide({a}, {b})",
    "half_cos({a})",
]


def literal(scope: Scope, type: Type) -> str:
    random = scope.random

    def element() -> str:
        if type.is_real:
            return random.choice(["0.5f", "1.0f", "-1.0f", "0.0f", "-0.0f", *[f"{random.uniform(-9, 9):.3f}f"] * 5])
        edges = [(1 << type.bits - 1) - 1, 1 << type.bits - 1, (1 << type.bits) - 1, random.getrandbits(type.bits)]
        return f"{random.choice(edges):#x}UL" if scope.chance(0.25) else str(random.randint(0, 17))

    count = type.width if scope.chance(0.5) else 1
    elements = ", ".join(f"({type.scalar}){element()}" for _ in range(count))
    return f"(({type})({elements}))" if type.width > 1 else f"({elements})"


def swizzle(components: list[int]) -> str:
    return ".s" + "".join(f"{component:x}" for component in components)


def convert(scope: Scope, text: str, source: Type, target: Type) -> str:
    width = min(source.width, target.width) if 1 in (source.width, target.width) else target.width
    if source.width != width:
        text = f"({text}){swizzle(scope.random.choices(range(source.width), k=width))}"
    middle = Type(target.scalar, width)
    if source.scalar != target.scalar:
        if width == 1 and scope.chance(0.7):
            text = f"(({middle}){text})"
        else:
            saturation = "_sat" * (not target.is_real and scope.chance(0.5))
            rounding = scope.random.choice(["_rte", "_rtz", "_rtp", "_rtn"]) * (
                scope.has("built_ins") and scope.chance(0.3)
            )
            text = f"convert_{middle}{saturation}{rounding}({text})"
    return text if middle == target else f"(({target})({text}))"


def below(scope: Scope, level: Level, limit: int | str) -> str:
    """A uint. It is as often uniform as not, whatever the level allows."""
    if isinstance(limit, int) and scope.chance(0.15):
        return f"{scope.random.randrange(limit)}u"
    return f"({expression(scope, UINT, scope.any_level(level), 0)} % {limit})"


def element_of(scope: Scope, variable: Variable, level: Level) -> str:
    return f"{variable.name}[{below(scope, level, variable.length)}]" if variable.length else variable.name


def leaf(scope: Scope, type: Type, level: Level) -> str:
    random = scope.random
    variables = [variable for variable in scope.variables if variable.level <= level]
    if variables and scope.chance(0.65):
        # Mostly a recent one, and not so often an array that indices nest for ever.
        variable = random.choice(variables[-random.choice([2, 4, 99]) :])
        variable = random.choice([other for other in variables if other.type == type] * scope.chance(0.4) or [variable])
        if not variable.length or scope.chance(0.7):
            return convert(scope, element_of(scope, variable, level), variable.type, type)
    if scope.chance(0.4):
        source = type if scope.chance(0.8) else scope.any_type()
        pattern = accesses.shared_pattern(scope, level, lambda limit: below(scope, level, limit))
        return convert(scope, accesses.load(scope, source, pattern), source, type)
    if scope.chance(0.6):
        return convert(
            scope, f"((int){random.choice([*IDS[level], scope.draft.known(random.randrange(9))])})", INT, type
        )
    return literal(scope, type)


def wrapping(type: Type, left: str, operator: str, right: str) -> str:
    """Integer arithmetic modulo the type's size."""
    if type.width == 1:
        wide = "ulong" if type.bits == 64 else "uint"
        return f"({type})(({wide}){left} {operator} ({wide}){right})"
    return f"as_{type}(as_{type.unsigned}({left}) {operator} as_{type.unsigned}({right}))"


def reinterpret(scope: Scope, type: Type, level: Level, depth: int) -> str:
    same_size = [Type(scalar, width) for scalar in BITS for width in WIDTHS if scalar != "half" and width != 3]
    same_size = [other for other in same_size if other.bits * other.width == type.bits * type.width]
    source = scope.random.choice(same_size if type.width != 3 and scope.has("vectors") else [type.unsigned, type])
    text = expression(scope, source, level, depth)
    text = f"as_{type}({f'BITS({source.unsigned}, {text})' if source.is_real else text})"
    return f"NUMBER({type}, {text})" if type.is_real else text


def rearrange(scope: Scope, type: Type, level: Level, depth: int) -> str:
    """Puts a vector together, or takes one apart."""
    whole = scope.random.choice([other for other in scope.draft.types if other.width > 1])
    if type.width == 1:
        component = f"{expression(scope, whole, level, depth)}[{below(scope, level, whole.width)}]"
        return convert(scope, component, whole.element, type)
    if type.width != 3 and scope.chance(0.3):
        return f"shuffle({expression(scope, type, level, depth)}, {expression(scope, type.unsigned, level, 0)})"
    widths = [2, 1] if type.width == 3 else [type.width // 2] * 2
    parts = [expression(scope, Type(type.scalar, width), scope.any_level(level), 0) for width in widths]
    return f"({type})({', '.join(parts)})"


def read_image(scope: Scope, type: Type, level: Level) -> str:
    random, draft = scope.random, scope.draft
    scalar, suffix = random.choice([("float", "f"), ("uchar", "f"), ("half", "f"), ("short", "i"), ("uint", "ui")])
    if ("image", scalar) not in draft.arguments:
        width, height, seed = random.randint(1, 9), random.randint(1, 9), random.getrandbits(16)
        image = Image(
            draft.new_name("image"), "read_only image2d_t", scalar, 4 * width * height, False, seed, True, width
        )
        draft.arguments["image", scalar] = image
    if scope.chance(0.5):
        sampler = f"{random.choice(['CLK_ADDRESS_CLAMP', 'CLK_ADDRESS_CLAMP_TO_EDGE'])} | CLK_FILTER_NEAREST"
        place = f"(int2)({below(scope, level, 12)}, {below(scope, level, 5)}) - 1"
    else:
        mode = random.choice(["CLAMP", "CLAMP_TO_EDGE", "REPEAT", "MIRRORED_REPEAT"])
        filter = "LINEAR" if suffix == "f" and scope.chance(0.6) else "NEAREST"
        sampler = f"CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_{mode} | CLK_FILTER_{filter}"
        place = f"(float2)({expression(scope, FLOAT, level, 0)}, {below(scope, level, 12)}) * 0.11f"
    name = draft.new_name("sampler")
    draft.definitions.append(optional(f"constant sampler_t {name} = {sampler};"))
    text = f"read_image{suffix}({draft.arguments['image', scalar].name}, {name}, {place})"
    return convert(scope, text, Type({"f": "float", "i": "int", "ui": "uint"}[suffix], 4), type)


def operation(scope: Scope, type: Type, level: Level, depth: int) -> str:
    random = scope.random

    def operand() -> str:
        return expression(scope, type, level if scope.chance(0.7) else scope.any_level(level), depth)

    if scope.chance(0.12):
        return f"{condition(scope, level, 0)} ? {operand()} : {operand()}"
    if scope.has("vectors") and scope.chance(0.15):
        return rearrange(scope, type, level, depth)
    if scope.has("as_type") and scope.chance(0.2):
        return reinterpret(scope, type, level, depth)
    if scope.has("images") and scope.chance(0.1):
        return read_image(scope, type, level)
    if not type.is_real and scope.has("division") and scope.chance(0.3):
        # Clang folds a quotient of two constants before refcl can define it.
        dividend = wrapping(type, convert(scope, "g", UINT, type), "+", operand())
        return f"{dividend} {random.choice('/%')} {operand()}"
    if type.is_real and type.width <= 4 and scope.has("maths") and scope.chance(0.4):
        forms = MATHS + FLOAT_MATHS * (type.scalar == "float")
    elif scope.has("built_ins") and scope.chance(0.5):
        forms = REAL_BUILT_INS if type.is_real else INTEGER_BUILT_INS
    elif not type.is_real and scope.chance(0.5):
        return wrapping(type, operand(), random.choice("++-*"), operand())
    else:
        forms = ANY_OPERATIONS + (REAL_OPERATIONS * 2 if type.is_real else INTEGER_OPERATIONS)
    form = random.choice(forms).replace("(u % 9)", "(u % 9)" if level == Level.ITEM else "(g % 9)")
    operands = {name: operand() for name in "abc" if f"{{{name}}}" in form}
    return form.format(T=type, U=type.unsigned, I=Type("int", type.width), **operands)


def expression(scope: Scope, type: Type, level: Level, depth: int = 1) -> str:
    """With operations at most `depth` deep."""
    if depth > 0 and scope.chance(0.8):
        text = f"(({type})({operation(scope, type, level, depth - 1)}))"
    else:
        text = leaf(scope, type, level)
    return optional(text, f"(({type})(1))")


def condition(scope: Scope, level: Level, depth: int = 1) -> str:
    random = scope.random
    if depth > 0 and scope.chance(0.25):
        left, right = (condition(scope, part, random.randrange(2)) for part in (level, scope.any_level(level)))
        text = random.choice(
            [f"({left} && {right})", f"({right} || {left})", f"({right} && !{left})", f"({left} != {right})"]
        )
    elif level == Level.ITEM and scope.chance(0.45):
        # Whole vectors, single lanes, and runs of lanes.
        known, cut, k = scope.draft.known, random.randrange(scope.draft.range.items), random.choice([1, 2, 4, 8, 16])
        tests = [f"i < {known(cut)}", f"u >= {cut}", f"i != {cut}", f"(u & {k}) != 0", f"l % {k + 1} == 0", f"l >= {k}"]
        text = f"({random.choice(tests)})"
    elif scope.chance(0.5):
        text = f"({expression(scope, UINT, level, 0)} % {random.randint(2, 5)} {random.choice(['==', '!=', '!='])} 1)"
    else:
        type, comparison = scope.any_type(), random.choice(["<", "<", ">", "<=", ">=", "!="])
        text = (
            f"({expression(scope, type, level, 0)} {comparison} {expression(scope, type, scope.any_level(level), 0)})"
        )
        if type.width > 1:
            text = f"({random.choice(['any', 'all'])}{text} != 0)"
    return optional(text, "true")
