"""Makes the case of a seed: a random subset of the features, a range, and a kernel that uses them."""

from random import Random

import control
import cooperation
import statements
from case import PARAMETERS, Case, Range
from draft import Draft, Kind, Level, Scope
from expressions import MACROS
from pieces import optional
from value_types import FLOAT, INT, UINT, Type

# Each feature's chance to be in a kernel, and the kinds of statement that it brings, with their weights.
FEATURES: dict[str, tuple[float, dict[Kind, float]]] = {
    "values": (1, {statements.declaration: 1.5, statements.assignment: 6, statements.store: 2}),
    "branches": (0.85, {control.branch: 3}),
    "switches": (0.25, {control.switch: 1.5}),
    "loops": (0.65, {control.counted_loop: 2.5}),
    "walks": (0.25, {control.walking_loop: 1.5}),
    "jumps": (0.6, {control.jump: 2}),
    "gotos": (0.2, {control.forward_goto: 1.5}),
    "irreducible": (0.06, {control.irreducible_loop: 1.5}),
    "calls": (0.2, {control.call: 1.2}),
    "arrays": (0.3, {statements.array: 1.5, statements.other_view: 0.7}),
    "structures": (0.12, {statements.structure: 1}),
    "pointers": (0.2, {statements.pointer: 1.5}),
    "barriers": (0.3, {cooperation.barrier: 1, cooperation.exchange: 2}),
    "work_groups": (0.08, {cooperation.work_group_function: 1.5}),
    "sub_groups": (0.12, {cooperation.sub_group_function: 1.5, cooperation.sub_group_exchange: 0.6}),
    "atomics": (0.15, {cooperation.global_atomic: 1.5}),
    "local_atomics": (0.08, {cooperation.local_atomic: 1.5}),
    "images": (0.06, {statements.image_write: 0.3}),
    "maths": (0.2, {statements.second_result: 0.3}),
    "built_ins": (0.3, {}),
    "division": (0.25, {}),
    "as_type": (0.2, {}),
    "vectors": (0.3, {}),
    "half_storage": (0.12, {}),
    "strides": (0.5, {}),
    "wrapping": (0.3, {}),
    "single_items": (0.25, {}),
    "non_uniform": (0.15, {cooperation.non_uniform_function: 3}),
    "wide_sub_groups": (0.35, {}),
    "lock_step": (0.06, {cooperation.warp_exchange: 2}),
}

# An option by which a case says that it needs a device with lock step.
LOCK_STEP = "-DLOCK_STEP"

LOCAL_SIZES = [(1,), (3,), (8,), (16,), (17,), (32,), (37,), (64,), (64,), (100,), (128,)]
LOCAL_SIZES += [(4, 4), (8, 8), (16, 2), (32, 2), (1, 16), (2, 9), (19, 3), (4, 2, 2), (8, 2, 3), (3, 3, 3), (16, 1, 2)]
LOCAL_SIZES += [(16, 16), (64, 4), (20, 6)]
SCALARS = ["char", "uchar", "short", "ushort", "long", "ulong", "float", "float", "double", "double", "half"]


def draw_range(random: Random) -> Range:
    local_size = random.choice(LOCAL_SIZES)
    size = [local * random.randint(1, 3 if len(local_size) == 1 else 2) for local in local_size]
    if size[0] < 8 and random.random() < 0.85:
        size[0] *= 9
    if random.random() < 0.3:
        size = [max(1, whole - random.randrange(local)) for whole, local in zip(size, local_size, strict=True)]
    offset = [0] * len(size)
    if random.random() < 0.3:
        offset = [random.choice([0, 1, 5, 64, 250, 2**31 - 5, 2**32 - 11]) for _ in size]
    return Range(tuple(size), local_size if random.random() < 0.9 else None, tuple(offset))


def draw_types(random: Random, features: set[str]) -> list[Type]:
    types = [random.choice([INT, UINT]), random.choice([INT, FLOAT, FLOAT])]
    types += [Type(random.choice(SCALARS)) for _ in range(random.randint(0, 2))]
    if "vectors" in features:
        types += [Type(random.choice([*SCALARS, "int", "uint"]), random.choice([2, 2, 3, 3, 4, 4, 4, 8, 16]))] * 2
    if features & {"maths", "half_storage"}:
        types.append(FLOAT)
    return types


def kernel_body(scope: Scope) -> str:
    """Work-items may return at different times only in the tail, where no barrier follows."""
    draft = scope.draft
    finish = f"{draft.buffer(UINT, draft.range.items, 'trace')}[i] = h;"
    tail = scope.random.choice([0, 0, draft.statements_left // 2, draft.statements_left])
    text = "uint h = 0;\n" + "".join(optional(statements.declaration(scope)) + "\n" for _ in range(2))
    while draft.statements_left > 0:
        if draft.statements_left <= tail and not (scope.has("barriers") and draft.statements_left > 5):
            scope.flow = Level.ITEM
        scope.jumps = {f"{finish} return;": scope.flow}
        text += scope.statement()
    return text + statements.observe(scope, scope.variables[1:]) + finish


def generate(seed: int) -> Case:
    random = Random(seed)
    features = {name for name, (chance, _) in FEATURES.items() if random.random() < chance}
    kinds = {kind: weight for name in FEATURES if name in features for kind, weight in FEATURES[name][1].items()}
    extent = draw_range(random)
    draft = Draft(random, features, extent, draw_types(random, features), kinds, random.randint(5, 14))
    scope = Scope(draft, [statements.TRACE])
    body = kernel_body(scope)
    arrays = [optional(f"local {type} {name}[{count}];") for name, (type, count) in draft.local_arrays.items()]
    start = "\n".join(arrays) + "\n" + control.id_variables(scope, body)

    options, attribute = "-cl-std=CL3.0 -w", ""
    if extent.local_size and not any(map(int.__mod__, extent.size, extent.local_size)):
        options += " -cl-uniform-work-group-size" * scope.chance(0.5)
        attribute = f"__attribute__((reqd_work_group_size{(*extent.local_size, 1, 1)[:3]}))\n" * scope.chance(0.2)
    options += f" {LOCK_STEP}" * ("lock_step" in features)
    if "wide_sub_groups" in features:
        attribute += f"__attribute__((intel_reqd_sub_group_size({random.choice([16, 16, 32, 64, 128])})))\n"
    kernel = f"{attribute}kernel void seed{seed}({PARAMETERS}) {{\n{start}{body}\n}}"
    return Case("\n".join([MACROS, *draft.definitions, kernel]), options, extent, tuple(draft.arguments.values()))
