"""Statements in which work-items communicate: barriers, collective functions and atomics."""

from case import Local
from draft import Level, Scope, Variable
from expressions import below, condition, expression
from pieces import optional
from statements import block, combine, define, mix, own_pattern
from value_types import INT, UINT, Type

LOCAL_BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"
KNOWN_RACE = "  // refcl: ignore data-race"
# Where all use the same one, the order makes no difference to the memory.
COMMUTING = ["add", "add", "sub", "min", "max", "and", "or", "xor"]


def local_array(scope: Scope, type: Type, count: int) -> str:
    draft, name = scope.draft, scope.draft.new_name("shared")
    if scope.chance(0.5):
        draft.local_arrays[name] = (type, count)
    else:
        draft.arguments[name] = Local(name, f"local {type}*", type.scalar, count * (type.width + (type.width == 3)))
    return name


def barrier(scope: Scope) -> str | None:
    return LOCAL_BARRIER if scope.flow == Level.GROUP else None


def exchange(scope: Scope) -> str | None:
    """Each work-item writes its element of an array, which all may read in the block that follows."""
    if scope.flow > Level.GROUP or not scope.may_nest():
        return None
    draft, type, size = scope.draft, scope.any_type(), scope.draft.range.most_items_in_group
    if type.width != 3 and scope.chance(0.2):
        array, wait = draft.new_name("p"), "barrier(CLK_GLOBAL_MEM_FENCE);"
        text = f"global {type}* {array} = {draft.buffer(type, draft.range.most_groups * size, array)} + g * {size};\n"
    else:
        array, wait, text = local_array(scope, type, size), LOCAL_BARRIER, ""
    text += f"{wait}\n" * scope.may_repeat
    text += (
        f"{array}[{scope.random.choice(['l', 'l', 'ls - 1 - l'])}] = {expression(scope, type, Level.ITEM)};\n{wait}\n"
    )
    if scope.chance(0.25):
        total = combine(scope, type, f"{array}[l]", f"{array}[l + j]")
        step = f"if (l % (2 * j) == 0 && l + j < ls) {array}[l] = {total};"
        text += optional(f"for (uint j = 1; j < ls; j *= 2) {{\n{step}\n{wait}\n}}") + "\n"
    elif scope.chance(0.25):
        total = combine(scope, type, f"{array}[l]", "t")
        step = f"{type} t = l >= j ? {array}[l - j] : ({type})(0);\n{wait}\n{array}[l] = {total};"
        text += optional(f"for (uint j = 1; j < ls; j *= 2) {{\n{step}\n{wait}\n}}") + "\n"
    neighbour = scope.random.choice(["(l + 1) % ls", "ls - 1 - l", "0", "min(l + 3, ls - 1)", "l / 2"])
    text += optional(mix(scope, f"{array}[{neighbour}]", type)) + "\n"
    shared = Variable(array, type, Level.GROUP, "ls", writable=False, is_private=False)
    return text + block(scope.inner(Level.GROUP, [shared]))


def sub_group_exchange(scope: Scope) -> str | None:
    if scope.flow > Level.SUB_GROUP:
        return None
    type, wait = scope.any_type(), "sub_group_barrier(CLK_LOCAL_MEM_FENCE);"
    array, value = local_array(scope, type, scope.draft.range.most_items_in_group), expression(scope, type, Level.ITEM)
    other = f"l - get_sub_group_local_id() + {below(scope, Level.ITEM, 'get_sub_group_size()')}"
    return f"{array}[l] = {value};\n{wait}\n{define(scope, type, Level.ITEM, f'{array}[{other}]')}\n{wait}"


def collective(scope: Scope, team: str, level: Level) -> str | None:
    if scope.flow > level:
        return None
    random, type = scope.random, scope.any_type().element
    type = type if type.is_real or type.bits >= 32 else INT
    value, operation = expression(scope, type, Level.ITEM), random.choice(["add", "add", "min", "max"])
    match random.choice(["reduce", "reduce", "scan_inclusive", "scan_exclusive", "broadcast", "vote"]):
        case "reduce":
            return define(scope, type, level, f"{team}_reduce_{operation}({value})")
        case "vote":
            return define(
                scope, INT, level, f"{team}_{random.choice(['any', 'all'])}({condition(scope, Level.ITEM)}) != 0"
            )
        case "broadcast":
            sizes = [f"get_local_size({dimension})" for dimension in range(len(scope.draft.range.size))]
            source = [
                below(scope, level, size) for size in (sizes if level == Level.GROUP else ["get_sub_group_size()"])
            ]
            return define(scope, type, level, f"{team}_broadcast({value}, {', '.join(source)})")
        case scan:
            return define(scope, type, Level.ITEM, f"{team}_{scan}_{operation}({value})")


def work_group_function(scope: Scope) -> str | None:
    return collective(scope, "work_group", Level.GROUP)


def sub_group_function(scope: Scope) -> str | None:
    return collective(scope, "sub_group", Level.SUB_GROUP)


def non_uniform_function(scope: Scope) -> str:
    """Legal in any flow. What refcl gives for a source that is not active is fixed too."""
    random, type = scope.random, scope.any_type().element
    value, test = expression(scope, type, Level.ITEM), condition(scope, Level.ITEM)
    match random.choice(["fold", "fold", "cluster", "shuffle", "shuffle", "intel", "ballot", "vote", "first"]):
        case "fold" | "cluster" as kind:
            operation = random.choice(["add", "add", "mul", "min", "max"] + ["and", "or", "xor"] * (not type.is_real))
            fold = random.choice(["reduce", "scan_inclusive", "scan_exclusive"])
            text = f"sub_group_non_uniform_{fold}_{operation}({value})"
            if kind == "cluster":
                size = random.choice([1, 2, 4, 8] + [16, 16] * scope.has("wide_sub_groups"))
                text = f"sub_group_clustered_reduce_{operation}({value}, {size})"
        case "shuffle":
            name = random.choice(["shuffle", "shuffle_xor", "shuffle_up", "shuffle_down", "rotate"])
            text = f"sub_group_{name}({value}, {below(scope, Level.SUB_GROUP if name == 'rotate' else Level.ITEM, 11)})"
        case "intel":
            other, delta = expression(scope, type, Level.ITEM), below(scope, Level.ITEM, 8)
            text = f"intel_sub_group_shuffle_{random.choice(['up', 'down'])}({value}, {other}, {delta})"
        case "ballot":
            count = random.choice(["bit_count", "inclusive_scan", "exclusive_scan", "find_lsb", "find_msb"])
            type, text = UINT, f"sub_group_ballot_{count}(sub_group_ballot({test}))"
        case "vote":
            votes = [f"non_uniform_any({test})", f"non_uniform_all({test})", f"non_uniform_all_equal({value})"]
            type, text = INT, f"sub_group_{random.choice([*votes, 'elect()'])}"
        case _:
            text = f"sub_group_broadcast_first({value})"
    return define(scope, type, Level.ITEM, text)


def warp_exchange(scope: Scope) -> str | None:
    """Work-items read and write their neighbours' elements in any flow, which only lock step makes right."""
    if scope.flow > Level.GROUP or not scope.may_nest():
        return None
    array, size = local_array(scope, UINT, scope.draft.range.most_items_in_group), "get_sub_group_size()"
    lines = [LOCAL_BARRIER, f"{array}[l] = h;"]
    for _ in range(scope.random.randint(1, 4)):
        other = f"{array}[l - get_sub_group_local_id() + {below(scope, Level.ITEM, size)}]"
        repeat = f"for (uint j = {below(scope, Level.ITEM, 3)}; j < 3; ++j)"
        start = scope.random.choice(["", f"if ({condition(scope, Level.ITEM)})", repeat])
        lines.append(optional(f"{start} {array}[l] += 3 * {other};") + KNOWN_RACE)
    return "\n".join([*lines, f"h ^= {array}[l];", ""])


def atomic_update(scope: Scope, type: Type, space: str, address: str) -> str:
    operation, value = scope.random.choice(COMMUTING), expression(scope, type, scope.any_level(), 0)
    if scope.chance(0.3):
        target = f"(volatile {space} atomic_{type}*)({address})"
        return f"atomic_fetch_{operation}_explicit({target}, {value}, memory_order_relaxed);"
    return f"{'atomic' if type.bits == 32 else 'atom'}_{operation}({address}, {value});"


def global_atomic(scope: Scope) -> str:
    random, draft, use = scope.random, scope.draft, scope.draft.new_name("atomic")
    type, count = Type(random.choice(["int", "uint", "uint", "long", "ulong"])), random.choice([1, 3, 16])
    index, value = below(scope, Level.ITEM, count), expression(scope, UINT, scope.any_level(), 0)
    match random.choice(["update", "update", "ticket", "retry", "own"]):
        case "update":
            return atomic_update(scope, type, "global", f"{draft.buffer(type, count, use)} + {index}")
        case "ticket":
            # Who gets which ticket depends on the order, but which are given out does not.
            ticket = random.choice(["atomic_inc({})", "atomic_dec({})", "atomic_add({}, 3u)"])
            ticket = ticket.format(f"{draft.buffer(UINT, count, use)} + {index}")
            return f"atomic_inc({draft.buffer(UINT, 61, use)} + {ticket} % 61);"
        case "retry":
            start = f"global uint* p = {draft.buffer(UINT, count, use)} + {index};\nuint seen = 0, old, more = {value};"
            return f"{{\n{start}\ndo old = seen; while ((seen = atomic_cmpxchg(p, old, old + more)) != old);\n}}"
    pattern = own_pattern(scope)
    address = f"{draft.buffer(UINT, pattern.count, use)} + ({pattern.index})"
    return f"if ({pattern.guard or 1}) h ^= atomic_{random.choice([*COMMUTING, 'xchg'])}({address}, {value});"


def local_atomic(scope: Scope) -> str | None:
    if scope.flow > Level.GROUP:
        return None
    type, count = scope.random.choice([INT, UINT, Type("ulong")]), scope.random.choice([1, 3, 16])
    bins = local_array(scope, type, count)
    update = atomic_update(scope, type, "local", f"{bins} + {below(scope, Level.ITEM, count)}")
    lines = [LOCAL_BARRIER] * scope.may_repeat + [
        f"for (uint j = l; j < {count}; j += ls) {bins}[j] = 9 * j;",
        LOCAL_BARRIER,
        optional(f"if ({condition(scope, Level.ITEM)}) {update}"),
        LOCAL_BARRIER,
        define(scope, type, Level.ITEM, f"{bins}[l % {count}]"),
    ]
    return "\n".join(lines)
