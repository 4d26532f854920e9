"""Instructions that Clang does not make of OpenCL C, against their definitions in the specification."""

import functools
import itertools
import operator

import numpy as np
import pyopencl as cl
import pytest
from modules import build, evaluate, module_of, queue, run

ints = functools.partial(np.array, dtype=np.int32)
floats = functools.partial(np.array, dtype=np.float32)
X, Y = ints([7, -7, 7, -7, 6, -(2**31), 0]), ints([3, 3, -3, -3, -3, 5, 9])


def test_a_modulo_has_the_sign_of_the_divisor_and_a_remainder_that_of_the_dividend():
    assert evaluate("%r = OpSMod %int %a %b", np.int32, X, Y).tolist() == np.mod(X, Y).tolist()
    assert evaluate("%r = OpSRem %int %a %b", np.int32, X, Y).tolist() == np.fmod(X, Y).tolist()
    x, y = floats(X) / 2, floats(Y)
    assert evaluate("%r = OpFMod %float %a %b", np.float32, x, y).tobytes() == np.mod(x, y).tobytes()
    assert evaluate("%r = OpFRem %float %a %b", np.float32, x, y).tobytes() == np.fmod(x, y).tobytes()


@pytest.mark.parametrize(
    ("instruction", "part", "model"),
    [
        ("IAddCarry", 0, lambda x, y: x + y),
        ("IAddCarry", 1, lambda x, y: (x % 2**32 + y % 2**32) >> 32),
        ("ISubBorrow", 1, lambda x, y: x % 2**32 < y % 2**32),
        ("UMulExtended", 1, lambda x, y: (x % 2**32) * (y % 2**32) >> 32),
        ("SMulExtended", 0, lambda x, y: x * y),
        ("SMulExtended", 1, lambda x, y: x * y >> 32),
    ],
)
def test_instructions_with_two_results(instruction, part, model):
    code = f"%both = Op{instruction} %pair %a %b; %r = OpCompositeExtract %int %both {part}"
    result = evaluate(code, np.uint32, X, Y, declarations="%pair = OpTypeStruct %int %int")
    assert result.tolist() == [model(x, y) % 2**32 for x, y in zip(X.tolist(), Y.tolist(), strict=True)]


def test_a_shift_takes_a_distance_of_any_type_modulo_the_width():
    result = evaluate("%r = OpShiftLeftLogical %int %a %b", np.int32, ints([1, 1, 3]), np.int8([4, 33, 0]))
    assert result.tolist() == [16, 2, 3]


@pytest.mark.parametrize(
    ("decorations", "expected"),
    [
        (["SaturatedConversion"], [2, -2, 3, 127, -128, 0]),
        (["SaturatedConversion", "FPRoundingMode RTE"], [2, -2, 4, 127, -128, 0]),
        (["SaturatedConversion", "FPRoundingMode RTP"], [3, -2, 4, 127, -128, 0]),
        (["SaturatedConversion", "FPRoundingMode RTN"], [2, -3, 3, 127, -128, 0]),
    ],
)
def test_decorations_round_and_saturate_also_through_a_group(decorations, expected):
    notes = "".join(f"OpDecorate %group {each};" for each in decorations)
    notes += "%group = OpDecorationGroup; OpGroupDecorate %group %r"
    values = floats([2.5, -2.5, 3.5, 1e9, -1e9, np.nan])
    assert evaluate("%r = OpConvertFToS %char %a", np.int8, values, notes=notes).tolist() == expected


def test_saturation_between_signed_and_unsigned():
    values = ints([-1, 5, 300])
    assert evaluate("%r = OpSatConvertSToU %char %a", np.uint8, values).tolist() == [0, 5, 255]
    assert evaluate("%r = OpSatConvertUToS %char %a", np.int8, values).tolist() == [127, 5, 127]


def test_quantizing_rounds_to_half_and_flushes_its_denormals():
    result = evaluate("%r = OpQuantizeToF16 %float %a", np.float32, floats([1.0004, 1e-6, 1e9, -3]))
    assert result.tolist() == [1, 0, np.inf, -3]


def test_a_shuffle_joins_vectors_of_different_sizes():
    code = """
        %two = OpCompositeConstruct %int2 %a %b; %four = OpCompositeConstruct %int4 %1u %two %2u
        %mixed = OpVectorShuffle %int3 %two %four 5 1 3
        %bytes = OpUConvert %char3 %mixed; %wide = OpCompositeConstruct %char4 %bytes %zero
        %r = OpBitcast %int %wide"""
    result = evaluate(code, np.int32, ints([7]), ints([9]), declarations="%zero = OpConstantNull %char")
    assert result.view(np.int8).tolist() == [2, 9, 7, 0]


NESTED = """
    %row = OpTypeArray %int %2u; %record = OpTypeStruct %bool %row %char; %true = OpConstantTrue %bool
    %five = OpConstant %char 5; %ones = OpConstantComposite %row %1u %1u
    %start = OpConstantComposite %record %true %ones %five"""


def test_aggregates_in_phis_are_all_read_before_any_is_written():
    code = """
        %other = OpCompositeInsert %record %8u %start 1 0
        OpBranch %loop; %loop = OpLabel
        %x = OpPhi %record %start %entry %y %loop; %y = OpPhi %record %other %entry %x %loop
        %n = OpPhi %int %0u %entry %next %loop
        %next = OpIAdd %int %n %1u; %more = OpULessThan %bool %n %a; OpBranchConditional %more %loop %end
        %end = OpLabel; %r = OpCompositeExtract %int %x 1 0"""
    assert evaluate(code, np.int32, ints([0, 1, 2, 3]), declarations=NESTED).tolist() == [1, 8, 1, 8]


def test_aggregates_are_passed_returned_and_selected_by_value():
    functions = """
        %change = OpFunction %record None %change_type; %old = OpFunctionParameter %record
        %with = OpFunctionParameter %int; %first = OpLabel
        %new = OpCompositeInsert %record %with %old 1 1; OpReturnValue %new; OpFunctionEnd"""
    code = """
        %once = OpFunctionCall %record %change %start %a; %twice = OpFunctionCall %record %change %once %8u
        %is_big = OpUGreaterThan %bool %a %4u; %chosen = OpSelect %record %is_big %twice %once
        %flag = OpCompositeExtract %bool %chosen 0; %number = OpCompositeExtract %int %chosen 1 1
        %r = OpSelect %int %flag %number %0u"""
    declarations = NESTED + "; %change_type = OpTypeFunction %record %record %int"
    assert evaluate(code, np.int32, ints([3, 6]), declarations=declarations, functions=functions).tolist() == [3, 8]


def test_a_packed_structure_has_no_padding_and_copies_logically():
    declarations = """
        %packed = OpTypeStruct %char %int; %padded = OpTypeStruct %char %int
        %to_packed = OpTypePointer CrossWorkgroup %packed"""
    body = """
        %at = OpPtrAccessChain %to_packed %p0 %id; %value = OpCopyLogical %packed %p1; OpStore %at %value"""
    module = module_of(body, "to_packed", "padded", notes="OpDecorate %packed CPacked", declarations=declarations)
    record = np.array([(3, 0x01020304)], np.dtype("i1,i4", align=True))[0]
    assert run(module, np.zeros(10, np.int8), record, size=2).tolist() == [3, 4, 3, 2, 1] * 2


def test_a_structure_may_point_to_its_own_type():
    declarations = """
        OpTypeForwardPointer %link CrossWorkgroup; %node = OpTypeStruct %link %int
        %link = OpTypePointer CrossWorkgroup %node; %to_link = OpTypePointer CrossWorkgroup %link
        %null = OpConstantNull %link; %last_value = OpConstantComposite %node %null %7u
        %last = OpVariable %link CrossWorkgroup %last_value; %head_value = OpConstantComposite %node %last %1u
        %head = OpVariable %link CrossWorkgroup %head_value"""
    code = """
        %place = OpAccessChain %to_link %head %0u; %next = OpLoad %link %place
        %member = OpAccessChain %global_int %next %1u; %r = OpLoad %int %member"""
    assert evaluate(code, np.int32, ints([0]), declarations=declarations).tolist() == [7]


def test_a_switch_has_cases_of_64_bits_that_share_a_block():
    code = """
        OpSwitch %a %other 4294967296 %end 1 %end; %other = OpLabel; OpBranch %end
        %end = OpLabel; %r = OpPhi %int %5u %entry %6u %other"""
    assert evaluate(code, np.int32, np.int64([0, 1, 2**32, 2**32 + 1])).tolist() == [6, 5, 5, 6]


@pytest.mark.parametrize(
    "address",
    [
        "%place = OpBitcast %to_long %ids",
        "%first = OpBitcast %to_long %ids; %place = OpPtrAccessChain %to_long %first %a",
    ],
)
def test_a_built_in_variable_is_read_through_any_address(address):
    code, declarations = f"{address}; %r = OpLoad %long %place", "%to_long = OpTypePointer Input %long"
    assert evaluate(code, np.int64, ints([0] * 5), declarations=declarations).tolist() == [0, 1, 2, 3, 4]


FOLDS = {
    "IAdd": (operator.add, 0),
    "IMulKHR": (operator.mul, 1),
    "SMin": (min, 127),
    "SMax": (max, -128),
    "BitwiseAndKHR": (operator.and_, -1),
    "BitwiseOrKHR": (operator.or_, 0),
    "BitwiseXorKHR": (operator.xor, 0),
}
UNIFORM = 'OpCapability GroupUniformArithmeticKHR; OpExtension "SPV_KHR_uniform_group_instructions"'


@pytest.mark.parametrize(("scope", "size"), [("2u", 16), ("3u", 8)])
@pytest.mark.parametrize("name", FOLDS)
def test_groups_scan_bytes_from_their_own_identity(name, scope, size):
    values, (combine, identity) = np.int8([-77, 127, -1, 3, 55, -3, 1, 9] * 3 + [-5] * 8), FOLDS[name]
    code = f"%r = OpGroup{name} %char %{scope} ExclusiveScan %a"
    groups = values.reshape(-1, size).tolist()
    expected = [total % 256 for group in groups for total in itertools.accumulate([identity, *group[:-1]], combine)]
    assert evaluate(code, np.uint8, values, local=16, head=UNIFORM).tolist() == expected


def test_a_large_work_group_folds_all_64_bits_of_an_exclusive_or():
    values = np.random.default_rng(1).integers(-(2**63), 2**63, 1024)
    result = evaluate("%r = OpGroupBitwiseXorKHR %long %2u Reduce %a", np.int64, values, local=1024, head=UNIFORM)
    assert set(result.tolist()) == {np.bitwise_xor.reduce(values)}


@pytest.mark.parametrize(("name", "expected"), [("And", [1, 0, 0]), ("Or", [1, 1, 0]), ("Xor", [0, 1, 0])])
def test_a_work_group_folds_booleans(name, expected):
    code = f"""
        %flag = OpINotEqual %bool %a %0u; %all = OpGroupLogical{name}KHR %bool %2u Reduce %flag
        %r = OpSelect %int %all %1u %0u"""
    assert evaluate(code, np.int32, ints([1, 1, 1, 0, 0, 0]), local=2, head=UNIFORM)[::2].tolist() == expected


def test_a_sub_group_meets_after_a_loop_whose_exit_comes_before_its_body():
    code = """
        OpBranch %loop; %loop = OpLabel; %n = OpPhi %int %0u %entry %next %body
        %more = OpULessThan %bool %n %a; OpBranchConditional %more %body %exit
        %exit = OpLabel; %r = OpGroupNonUniformIAdd %int %3u Reduce %n; OpBranch %end
        %body = OpLabel; %some = OpGroupNonUniformUMax %int %3u Reduce %1u; %next = OpIAdd %int %n %some; OpBranch %loop
        %end = OpLabel"""
    head = "OpCapability GroupNonUniformArithmetic"
    assert evaluate(code, np.int32, ints(range(8)), local=8, head=head).tolist() == [28] * 8


def test_an_atomic_takes_a_scope_and_an_order_that_are_not_constants():
    body = "%one = OpLoad %int %p1; %old = OpAtomicCompareExchange %int %p0 %one %0u %0u %5u %0u"
    body += "; %sum = OpAtomicIAdd %int %p0 %one %0u %one"
    assert run(module_of(body, "global_int", "global_int"), ints([0]), ints([1]), size=100).tolist() == [105]


@pytest.mark.parametrize(
    ("channel", "expected"), [("SIGNED_INT8", [-5, 127, -128, 7]), ("UNSIGNED_INT8", [255, 200, 255, 7])]
)
def test_an_integer_texel_has_the_sign_of_the_channel_type(channel, expected):
    declarations = """
        %image = OpTypeImage %void 2D 0 0 0 0 Unknown ReadWrite; %origin = OpConstantNull %int2
        %to_texel = OpTypePointer CrossWorkgroup %int4"""
    body = """
        %given = OpLoad %int4 %p0; OpImageWrite %p1 %origin %given; %fence = OpShiftLeftLogical %int %8u %8u
        OpMemoryBarrier %4u %fence; %back = OpImageRead %int4 %p1 %origin; OpStore %p0 %back"""
    head = "OpCapability ImageBasic; OpCapability ImageReadWrite"
    program = build(module_of(body, "to_texel", "image", head=head, declarations=declarations))
    format = cl.ImageFormat(cl.channel_order.RGBA, getattr(cl.channel_type, channel))
    image = cl.Image(queue().context, cl.mem_flags.READ_WRITE, format, (1, 1))
    assert run(program, ints([-5, 200, -300, 7]), image, size=1).tolist() == expected


def test_image_queries_count_from_zero_and_give_the_layers_last():
    declarations = "%image = OpTypeImage %void 2D 0 1 0 0 Unknown ReadOnly; %five = OpTypeStruct %int3 %int %int"
    body = """
        %size = OpImageQuerySizeLod %int3 %p1 %0u; %type = OpImageQueryFormat %int %p1
        %order = OpImageQueryOrder %int %p1; %all = OpCompositeConstruct %five %size %type %order; OpStore %p0 %all"""
    declarations += "; %to_five = OpTypePointer CrossWorkgroup %five"
    module = module_of(body, "to_five", "image", head="OpCapability ImageBasic", declarations=declarations)
    format = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
    image = cl.Image(queue().context, cl.mem_flags.READ_ONLY, format, (6, 3, 2), is_array=True)
    assert run(module, ints([0] * 8), image, size=1)[[0, 1, 2, 4, 5]].tolist() == [6, 3, 2, 14, 5]


def test_any_and_all_take_booleans():
    code = """
        %pair = OpCompositeConstruct %int2 %a %b; %flags = OpINotEqual %bool2 %pair %zeros
        %any = OpAny %bool %flags; %all = OpAll %bool %flags
        %x = OpSelect %int %any %1u %0u; %r = OpSelect %int %all %2u %x"""
    result = evaluate(code, np.int32, ints([0, 0, 5]), ints([0, 5, 5]), declarations="%zeros = OpConstantNull %int2")
    assert result.tolist() == [0, 1, 2]


def test_a_saturating_intrinsic_of_llvm_may_be_imported():
    sections = {
        "notes": 'OpDecorate %less LinkageAttributes "llvm.usub.sat.i32" Import',
        "declarations": "%binary = OpTypeFunction %int %int %int",
        "functions": """
            %less = OpFunction %int None %binary; %x = OpFunctionParameter %int; %y = OpFunctionParameter %int
            OpFunctionEnd""",
    }
    assert evaluate(
        "%r = OpFunctionCall %int %less %a %b", np.int32, ints([5, 2]), ints([3, 3]), **sections
    ).tolist() == [2, 0]


def test_dot_products_of_packed_bytes_keep_each_sign():
    head = """
        OpCapability DotProductKHR; OpCapability DotProductInput4x8BitPackedKHR
        OpExtension "SPV_KHR_integer_dot_product\""""
    x, y = np.int8([-1, 2, 3, -4]), np.uint8([200, 1, 2, 3])
    code = "%r = OpSUDotAccSatKHR %int %a %b %c PackedVectorFormat4x8BitKHR"
    result = evaluate(
        code, np.int32, np.tile(x, 2).view(np.int32), np.tile(y, 2).view(np.int32), ints([1, -(2**31)]), head=head
    )
    assert result.tolist() == [-203, -(2**31)]


def test_an_integer_of_an_odd_width_wraps_there():
    head = 'OpCapability ArbitraryPrecisionIntegersINTEL; OpExtension "SPV_INTEL_arbitrary_precision_integers"'
    code = "%few = OpUConvert %three %a; %twice = OpIAdd %three %few %few; %r = OpSConvert %int %twice"
    assert evaluate(code, np.int32, ints([1, 2, 7]), head=head, declarations="%three = OpTypeInt 3 0").tolist() == [
        2,
        -4,
        -2,
    ]


def test_printf_takes_a_format_in_global_memory_and_a_float(capfd):
    declarations = "%text = OpTypeArray %char %4u; %to_text = OpTypePointer CrossWorkgroup %text"
    declarations += "".join(f"; %letter{n} = OpConstant %char {letter}" for n, letter in enumerate(b"%g\n\0"))
    declarations += "; %letters = OpConstantComposite %text %letter0 %letter1 %letter2 %letter3"
    declarations += "; %format = OpVariable %to_text CrossWorkgroup %letters"
    head = 'OpExtension "SPV_EXT_relaxed_printf_string_address_space"'
    result = evaluate(
        "%r = OpExtInst %int %std printf %format %a", np.int32, floats([2.5]), head=head, declarations=declarations
    )
    queue().finish()
    assert (result.tolist(), capfd.readouterr().out) == ([0], "2.5\n")


@pytest.mark.parametrize(("source", "target"), [(0, 1), (1, 0)])
def test_a_copy_may_overlap_its_source(source, target):
    body = f"""
        %from = OpPtrAccessChain %global_int %p0 %{source}u; %to = OpPtrAccessChain %global_int %p0 %{target}u
        OpCopyMemorySized %to %from %bytes"""
    module = module_of(body, "global_int", declarations="%bytes = OpConstant %long 252")
    expected = list(range(64))
    expected[target : target + 63] = expected[source : source + 63]
    assert run(module, np.arange(64, dtype=np.int32), size=1).tolist() == expected
