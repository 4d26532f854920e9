"""Programs from SPIR-V through the API: queries, specialization, linking and binaries."""

import ctypes

import numpy as np
import pyopencl as cl
import pytest
from modules import assemble, build, create, from_source, module_of, queue, run, text_of

STORE_SEVEN = text_of("OpStore %p0 %7u", "global_int")
ONE_INT = np.zeros(1, np.int32)


def code_of(action):
    with pytest.raises(cl.Error) as error:
        action()
    return cl.status_code.to_string(error.value.code)


def listed(query, element):
    library, size = ctypes.CDLL("libOpenCL.so.1"), ctypes.c_size_t()
    device = ctypes.c_void_p(queue().device.int_ptr)
    assert library.clGetDeviceInfo(device, query, ctypes.c_size_t(0), None, ctypes.byref(size)) == 0
    values = (element * (size.value // ctypes.sizeof(element)))()
    assert library.clGetDeviceInfo(device, query, size, values, None) == 0
    return list(values)


def compiled(code):
    program = create(code)
    program.compile(b"", None, [])
    return program


def link(*parts):
    return cl._cl._Program.link(queue().context, [compiled(part) for part in parts], b"", None)


@pytest.mark.parametrize("version", queue().device.il_version.split())
def test_each_listed_version_runs(version):
    assert run(assemble(STORE_SEVEN, version.removeprefix("SPIR-V_")), ONE_INT) == [7]


def test_a_module_may_have_the_other_byte_order():
    assert run(np.frombuffer(assemble(STORE_SEVEN), np.uint32).byteswap().tobytes(), ONE_INT) == [7]


def test_a_module_may_declare_all_that_the_device_lists():
    sets, extensions = listed(0x12B9, ctypes.c_char_p), listed(0x12BA, ctypes.c_char_p)
    capabilities = listed(0x12BB, ctypes.c_uint)
    assert b"OpenCL.std" in sets
    assert b"SPV_KHR_linkonce_odr" in extensions
    assert len(capabilities) == len(set(capabilities)) > 40
    head = [f"!0x20011 !{number}" for number in capabilities] + [f'OpExtension "{e.decode()}"' for e in extensions]
    head += [f'%set{index} = OpExtInstImport "{name.decode()}"' for index, name in enumerate(sets)]
    assert run(module_of("OpStore %p0 %7u", "global_int", head=";".join(head)), ONE_INT) == [7]


SPECIALIZED = module_of(
    "%size = OpSizeOf %int %table; %r = OpSelect %int %is_on %size %whole; OpStore %p0 %r",
    "global_int",
    notes="OpDecorate %count SpecId 1; OpDecorate %is_on SpecId 2; OpDecorate %real SpecId 30",
    declarations="""
        %count = OpSpecConstant %int 3; %is_on = OpSpecConstantTrue %bool; %real = OpSpecConstant %double 9.5
        %pair = OpSpecConstantComposite %int2 %2u %count; %second = OpSpecConstantOp %int CompositeExtract %pair 1
        %length = OpSpecConstantOp %int IMul %second %2u; %whole = OpSpecConstantOp %int ConvertFToS %real
        %row = OpTypeArray %char %length; %to_row = OpTypePointer CrossWorkgroup %row
        %table = OpVariable %to_row CrossWorkgroup""",
)


def test_specialization_constants_hold_for_the_next_build_and_may_size_an_array():
    program = create(SPECIALIZED)
    assert run(build(program), ONE_INT) == [6]
    program.set_specialization_constant(1, np.int32(50))
    assert run(program, ONE_INT) == [6]
    assert run(build(program), ONE_INT) == [100]
    program.set_specialization_constant(2, np.uint8(0))
    assert run(build(program), ONE_INT) == [9]
    program.set_specialization_constant(30, np.float64(-1234.5))
    assert run(build(program), ONE_INT) == [-1234]


def test_a_wrong_specialization_has_its_error():
    assert code_of(lambda: create(SPECIALIZED).set_specialization_constant(3, np.int32(0))) == "INVALID_SPEC_ID"
    assert code_of(lambda: create(SPECIALIZED).set_specialization_constant(1, np.int64(0))) == "INVALID_VALUE"
    assert code_of(lambda: create("").set_specialization_constant(1, np.int32(0))) == "INVALID_PROGRAM"


CALLER = "typedef struct { int a, b; } S; S swap(S s); kernel void k(global int* p) { *p = swap((S){1, 2}).a; }"
CALLEE = "typedef struct { int a, b; } S; S swap(S s) { return (S){s.b, s.a}; }"


@pytest.mark.parametrize(("caller", "callee"), [(from_source, str), (str, from_source), (from_source, from_source)])
def test_modules_link_with_each_other_and_with_source(caller, callee):
    assert run(link(caller(CALLER), callee(CALLEE)), ONE_INT) == [2]


def test_linkonce_definitions_merge_and_serve_later_objects():
    library = assemble("""
        OpCapability Addresses; OpCapability Linkage; OpCapability Kernel; OpExtension "SPV_KHR_linkonce_odr"
        OpMemoryModel Physical64 OpenCL; OpDecorate %f LinkageAttributes "four" LinkOnceODR
        %int = OpTypeInt 32 0; %four = OpConstant %int 4; %type = OpTypeFunction %int
        %f = OpFunction %int None %type; %entry = OpLabel; OpReturnValue %four; OpFunctionEnd""")
    assert run(link(library, library, "int four(void); kernel void k(global int* p) { *p = four(); }"), ONE_INT) == [4]


def test_a_binary_runs_without_the_module():
    binaries = build(assemble(STORE_SEVEN)).get_info(cl.program_info.BINARIES)
    assert run(build(cl._cl._Program(queue().context, [queue().device], binaries), "-g"), ONE_INT) == [7]


def test_execution_modes_and_arguments_are_described():
    modes = "OpExecutionModeId %k LocalSizeId %4u %2u %1u; OpExecutionMode %k VecTypeHint 262149"
    notes = 'OpName %p0 "data"; OpDecorate %p0 FuncParamAttr NoWrite'
    program = build(module_of("", "global_float", "short2", modes=modes, notes=notes), "-cl-kernel-arg-info")
    kernel, info = cl.Kernel(program, "k"), cl.kernel_arg_info
    assert kernel.get_work_group_info(cl.kernel_work_group_info.COMPILE_WORK_GROUP_SIZE, queue().device) == [4, 2, 1]
    assert kernel.attributes == ""
    assert [kernel.get_arg_info(0, info.NAME), kernel.get_arg_info(0, info.TYPE_NAME)] == ["data", "float*"]
    assert kernel.get_arg_info(0, info.TYPE_QUALIFIER) == cl.kernel_arg_type_qualifier.CONST
    assert kernel.get_arg_info(1, info.TYPE_NAME) == "short2"


def test_a_kernel_may_require_a_number_of_sub_groups():
    notes = "OpDecorate %counts BuiltIn NumSubgroups"
    declarations = "%to_count = OpTypePointer Input %int; %counts = OpVariable %to_count Input"
    body = "%at = OpPtrAccessChain %global_int %p0 %id; %count = OpLoad %int %counts; OpStore %at %count"
    modes = "OpExecutionMode %k SubgroupsPerWorkgroup 3; OpExecutionMode %k SubgroupSize 8"
    program = build(module_of(body, "global_int", modes=modes, notes=notes, declarations=declarations))
    kernel, info = cl.Kernel(program, "k"), cl.kernel_sub_group_info
    assert kernel.get_sub_group_info(queue().device, info.COMPILE_NUM_SUB_GROUPS) == 3
    out = np.zeros(120, np.int32)
    assert [set(run(program, out, local=size)) for size in (None, 24, 20)] == [{3}] * 3
    assert [code_of(lambda size=size: run(program, out, local=size)) for size in (15, 30)] == [
        "INVALID_WORK_GROUP_SIZE"
    ] * 2


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_pointer_to_bytes_has_the_type_that_it_is_used_with(level):
    source = "kernel void k(global char* x, global char* y) { ((global float*)x)[5] = y[1] + ((global int*)y)[1]; }"
    kernel = cl.Kernel(build(from_source(source, level), "-cl-kernel-arg-info"), "k")
    assert [kernel.get_arg_info(index, cl.kernel_arg_info.TYPE_NAME) for index in (0, 1)] == ["float*", "void*"]


def test_one_function_may_be_two_kernels():
    program = build(module_of("OpStore %p0 %7u", "global_int", modes='OpEntryPoint Kernel %k "again" %ids'))
    assert [run(program, ONE_INT, kernel=name) for name in ("k", "again")] == [[7], [7]]
