"""A module that is damaged, invalid or too large gets an error that says where."""

import random
import re

import numpy as np
import pyopencl as cl
import pytest
from modules import assemble, build, create, from_source, module_of, text_of

SOUND = module_of("OpStore %p0 %7u", "global_int")


def with_word(module, index, word):
    words = np.frombuffer(module, np.uint32).copy()
    words[index] = word
    return words.tobytes()


@pytest.mark.parametrize(
    "module",
    [
        SOUND[:16],
        SOUND[:-2],
        SOUND[:24],
        with_word(SOUND, 0, 0x12345678),
        SOUND.replace(b"OpenCL.std", b"OpenCL\xffstd"),
        with_word(SOUND, 3, 5),
        with_word(SOUND, 5, 17),
        assemble(text_of(""), "1.5"),
        module_of("%x = OpCopyObject %int %1u; !0x40053 %int %x %1u"),
    ],
    ids=["short", "part of a word", "cut", "magic", "not UTF-8", "bound", "empty instruction", "version", "id twice"],
)
def test_a_malformed_module_is_refused_at_once(module):
    with pytest.raises(cl.Error) as error:
        create(module)
    assert error.value.code == cl.status_code.INVALID_VALUE


def log_of(module):
    program = create(module)
    with pytest.raises(cl.Error) as error:
        build(program)
    assert error.value.code == cl.status_code.BUILD_PROGRAM_FAILURE
    return program.get_build_info(cl.get_platforms()[0].get_devices()[0], cl.program_build_info.LOG)


DOUBLINGS = "%t0 = OpTypeStruct;" + ";".join(f"%t{n + 1} = OpTypeStruct %t{n} %t{n}" for n in range(60))
SUMS = "%v = OpVariable %global_int CrossWorkgroup; %s0 = OpSpecConstantOp %long ConvertPtrToU %v;"
SUMS += ";".join(f"%s{n + 1} = OpSpecConstantOp %long IAdd %s{n} %s{n}" for n in range(60))
TWO_WAYS = "%c = OpIEqual %bool %id %id; OpBranchConditional %c %left %end; %left = OpLabel; %x = OpNot %long %id"
TWO_WAYS += "; OpBranch %end; %end = OpLabel"
WRONG_SINE = {
    "notes": 'OpDecorate %sin LinkageAttributes "_Z3sinf" Import',
    "declarations": "%nothing = OpTypeFunction %void",
    "functions": "%sin = OpFunction %void None %nothing; OpFunctionEnd",
}


@pytest.mark.parametrize(
    ("body", "sections", "instruction", "reason"),
    [
        ("", {"head": "OpCapability Pipes"}, "OpCapability", "does not support the capability Pipes"),
        ("", {"head": 'OpExtension "SPV_KHR_ray_query"'}, "OpExtension", "the extension SPV_KHR_ray_query"),
        ("", {"head": '%gl = OpExtInstImport "GLSL.std.450"'}, "OpExtInstImport", "instruction set GLSL.std.450"),
        ("%x = OpIAdd %int %1u %id", {}, "OpIAdd", "not of the type of the other operands"),
        ("%x = OpIAdd %float %1u %1u", {}, "OpIAdd", "result type does not suit"),
        ("%x = OpIAdd %int %1u %nowhere", {}, "OpIAdd", "is not a value that is defined here"),
        ("%x = OpLoad %int %1u", {}, "OpLoad", "is not a pointer"),
        ("%x = OpCompositeExtract %long %id3 3", {}, "OpCompositeExtract", "has no part 3"),
        ("%x = OpExtInst %int %std sin %1u", {}, "OpExtInst", r"there is no sin\(int\)"),
        ("OpKill; %after = OpLabel", {}, "OpKill", "does not support this instruction"),
        ("OpBranch %entry; %after = OpLabel", {}, "OpBranch", "first block"),
        ("%after = OpLabel", {}, "OpLabel", "has no end"),
        ("OpSwitch %1u %end 3 %end 3 %end; %end = OpLabel", {}, "OpSwitch", "case 3 twice"),
        (TWO_WAYS + "; %y = OpNot %long %x", {}, "OpNot", "not defined on every path"),
        (TWO_WAYS + "; %y = OpPhi %long %x %left", {}, "OpPhi", "no value for one of the blocks"),
        ("", {"declarations": DOUBLINGS}, "OpTypeStruct", "at most 200000 others"),
        ("", {"declarations": SUMS}, "OpSpecConstantOp", "at most 256 operations"),
        (
            "",
            {"declarations": "%n = OpConstant %long 0xffffffffffffffff; %t = OpTypeArray %int %n"},
            "OpTypeArray",
            "at most",
        ),
        ("", {"modes": "OpExecutionMode %k LocalSize 0 1 1"}, "OpExecutionMode", "a size must be from 1"),
        ("", {"modes": 'OpEntryPoint Kernel %k "k"'}, "OpEntryPoint", "'k' is given twice"),
        ("%x = OpFunctionCall %void %sin", WRONG_SINE, "OpFunction", "is a built-in function, and has another type"),
    ],
    ids=lambda value: value if isinstance(value, str) and re.fullmatch(r"Op\w+", value) else "",
)
def test_the_log_names_the_instruction_and_the_reason(body, sections, instruction, reason):
    assert re.fullmatch(
        f"error: (%\\d+ = )?{instruction} at byte 0x\\w+: .*{reason}.*\n", log_of(module_of(body, **sections))
    )


def test_recursion_and_missing_functions_fail_the_build():
    assert "recursi" in log_of(module_of("%x = OpFunctionCall %void %k"))
    assert "undefined function 'absent'" in log_of(from_source("void absent(void); kernel void k() { absent(); }"))


def test_any_changed_word_gives_a_program_or_an_error():
    module = from_source(
        """typedef struct { int n; float2 v[2]; } S;
        constant int table[] = {1, 2, 3};
        kernel void k(global S* s, local int* l, read_only image2d_t image) {
          for (int i = 0; i < s->n; ++i) s[1].v[i & 1] += sin(s->v[0]) * table[i] + read_imagef(image, (int2)i).xy;
          barrier(CLK_LOCAL_MEM_FENCE);
          atomic_add(l, work_group_reduce_add(s->n));
        }"""
    )
    choices, built = random.Random(1), 0
    for _ in range(1000):
        word = choices.choice([choices.randrange(120), choices.randrange(120), 0xFFFFFFFF, choices.getrandbits(32)])
        try:
            build(with_word(module, choices.randrange(len(module) // 4), word))
            built += 1
        except cl.Error as error:
            assert error.code in (cl.status_code.INVALID_VALUE, cl.status_code.BUILD_PROGRAM_FAILURE)
    assert 0 < built < 1000
