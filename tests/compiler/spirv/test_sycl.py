"""What DPC++ counts on, in modules that are shaped like its own."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from modules import assemble, module_of, text_of

REFCL = Path(os.environ["BUILD_FOLDER"]) / "bin/refcl"
APPLICATION = [sys.executable, "-B", Path(__file__).with_name("application.py"), "module.spv", "k"]
OWN = "%at = OpPtrAccessChain %global_int %p0 %id; %x = OpLoad %int %at;"


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def refcl(module, *words, **variables):
    Path("module.spv").write_bytes(module)
    command = [REFCL, *words, "--", *APPLICATION]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=300, check=False)


def asserting(forbidden, first=""):
    """Asserts that its element is not that number. The module's own handler does nothing."""
    declarations = """
        %text = OpTypeArray %char %2u; %to_text = OpTypePointer UniformConstant %text
        %string = OpTypePointer UniformConstant %char; %letter = OpConstant %char 120; %end = OpConstant %char 0
        %letters = OpConstantComposite %text %letter %end; %name = OpVariable %to_text UniformConstant %letters
        %zero = OpConstant %long 0
        %fail_type = OpTypeFunction %void %string %string %int %string %long %long %long %long %long %long"""
    parameters = ["string", "string", "int", "string", *["long"] * 6]
    functions = f"""
        %fail = OpFunction %void None %fail_type
        {";".join(f"%f{index} = OpFunctionParameter %{name}" for index, name in enumerate(parameters))}
        %fail_entry = OpLabel; OpReturn; OpFunctionEnd"""
    body = f"""{OWN} {first}; %fails = OpIEqual %bool %x %{forbidden}u; OpBranchConditional %fails %failed %passed
        %failed = OpLabel; %s = OpBitcast %string %name
        %called = OpFunctionCall %void %fail %s %s %7u %s %id %zero %zero %zero %zero %zero; OpBranch %passed
        %passed = OpLabel"""
    notes = 'OpName %fail "__devicelib_assert_fail"'
    return module_of(body, "global_int", declarations=declarations, functions=functions, notes=notes)


@pytest.mark.parametrize("lanes", ["0", "2", "8"])
def test_an_assertion_that_fails_says_where_and_aborts(lanes):
    result = refcl(asserting(5), "run", _REFCL_LANES=lanes)
    assert (result.returncode, result.stdout) == (-signal.SIGABRT, "")
    assert result.stderr == "refcl: x:7: assertion 'x' failed in work-item (5, 0, 0)\n"


@pytest.mark.parametrize("command", ["run", "check"])
def test_an_assertion_that_holds_changes_nothing(command):
    result = refcl(asserting(8), command)
    assert (result.returncode, result.stdout) == (0, f"{list(range(8))}\n")


def test_the_checker_reports_a_launch_before_its_assertion_aborts():
    result = refcl(asserting(5, "%far = OpPtrAccessChain %global_int %p0 %8u; OpStore %far %x"), "check")
    assert result.returncode != 0
    assert "[out-of-bounds]" in result.stderr
    assert "assertion 'x' failed" in result.stderr


def test_intels_shuffles_work_on_a_device_that_does_not_list_them():
    head = 'OpCapability SubgroupShuffleINTEL; OpExtension "SPV_INTEL_subgroups"'
    module = module_of(OWN + "%r = OpSubgroupShuffleXorINTEL %int %x %1u; OpStore %at %r", "global_int", head=head)
    assert refcl(module, "run", "--device", "gpu").stdout == "[1, 0, 3, 2, 5, 4, 7, 6]\n"


@pytest.mark.parametrize(
    ("direction", "other", "language", "is_reported"),
    [
        ("Down", "%x", "OpenCL_CPP", True),
        ("Up", "%x", "OpenCL_CPP", True),
        ("Down", "%7u", "OpenCL_CPP", False),
        ("Down", "%x", "OpenCL_C", False),
    ],
)
def test_a_shift_has_no_value_beyond_the_sub_group(direction, other, language, is_reported):
    sections = {
        "head": 'OpCapability SubgroupShuffleINTEL; OpExtension "SPV_INTEL_subgroups"',
        "notes": f"OpSource {language} 100000",
    }
    body = f"{OWN} %r = OpSubgroupShuffle{direction}INTEL %int %x {other} %1u; OpStore %at %r"
    module = module_of(body, "global_int", modes="OpExecutionMode %k LocalSize 8 1 1", **sections)
    result = refcl(module, "check")
    assert ("[undefined-result]" in result.stderr) == is_reported
    assert result.stdout == refcl(module, "run").stdout


def test_intels_card_tells_its_device_id():
    program = (
        "import ctypes as c, pyopencl as cl; device, id = cl.get_platforms()[0].get_devices()[0], c.c_uint();"
        "query = c.CDLL('libOpenCL.so.1').clGetDeviceInfo;"
        "query(c.c_void_p(device.int_ptr), 0x4251, c.c_size_t(4), c.byref(id), None);"
        "print(hex(id.value), 'cl_intel_device_attribute_query' in device.extensions)"
    )
    command = [REFCL, "run", "--device", "intel", "--", sys.executable, "-c", program]
    assert subprocess.run(command, capture_output=True, text=True, check=False).stdout == "0x46d1 True\n"


def test_hints_are_taken_by_a_device_that_does_not_list_them():
    Path("card.json").write_text('{"extensions": ["cl_khr_il_program", "cl_khr_fp16", "cl_khr_fp64"]}')
    head = 'OpCapability ExpectAssumeKHR; OpExtension "SPV_KHR_expect_assume"'
    module = module_of(OWN + "%r = OpExpectKHR %int %7u %1u; OpStore %at %r", "global_int", head=head)
    assert refcl(module, "run", "--device", "card.json").stdout == f"{[7] * 8}\n"


@pytest.mark.parametrize("name", ["llvm.memmove.p4.p4.i64", "llvm.tanh.f64", "printf"])
def test_an_import_that_nothing_calls_may_have_any_name_and_type(name):
    sections = {
        "notes": f'OpDecorate %left LinkageAttributes "{name}" Import',
        "declarations": "%unary = OpTypeFunction %double %double",
        "functions": "%left = OpFunction %double None %unary; %y = OpFunctionParameter %double; OpFunctionEnd",
    }
    assert refcl(module_of(OWN + "OpStore %at %7u", "global_int", **sections), "run").stdout == f"{[7] * 8}\n"
    calling = module_of(
        "%zero = OpConvertUToF %double %0u; %r = OpFunctionCall %double %left %zero", "global_int", **sections
    )
    assert f"'{name}'" in refcl(calling, "run").stdout


@pytest.mark.parametrize(("name", "is_reported"), [("k::__SYCLKernel", False), ("k::tile", True)])
def test_all_work_items_may_store_the_same_kernel_object(name, is_reported):
    sections = {
        "notes": f'OpName %shared "{name}"',
        "declarations": "%local = OpTypePointer Workgroup %int; %shared = OpVariable %local Workgroup",
        "modes": "OpExecutionMode %k LocalSize 8 1 1",
    }
    assert (
        "[data-race]" in refcl(module_of("OpStore %shared %7u", "global_int", **sections), "check").stderr
    ) == is_reported
    assert "[data-race]" in refcl(module_of(OWN + "OpStore %shared %x", "global_int", **sections), "check").stderr


@pytest.mark.parametrize(
    "symbol",
    [
        "_ZTSN4sycl3_V16detail19__pf_kernel_wrapperI4vaddEE",
        "_ZTSN4sycl3_V16detail18RoundedRangeKernelINS0_4itemILi1ELb1EEELi1E4vaddEE",
        "_ZTSN4sycl3_V16detail24RoundedRangeKernelWithKHINS0_4itemILi2ELb1EEELi2E4vaddEE",
    ],
)
def test_a_kernel_has_one_name_whatever_its_range(symbol):
    Path("module.spv").write_bytes(
        assemble(text_of(OWN + "OpStore %p0 %x", "global_int").replace('"k"', f'"{symbol}"'))
    )
    result = subprocess.run(
        [REFCL, "check", "--", *APPLICATION[:-1], symbol], capture_output=True, text=True, check=False
    )
    assert "in kernel 'vadd' [data-race]" in result.stderr


HANGING = """
import pyopencl as cl, modules
gate = cl.UserEvent(modules.queue().context)
program = modules.build(open("module.spv", "rb").read())
cl.enqueue_nd_range_kernel(modules.queue(), cl.Kernel(program, "_ZTS4vadd"), (1,), None, wait_for=[gate]).wait()
"""


def test_a_hang_is_explained_with_the_kernels_own_name():
    Path("module.spv").write_bytes(assemble(text_of("").replace('"k"', '"_ZTS4vadd"')))
    command = [REFCL, "run", "--timeout", "10", "--", sys.executable, "-B", "-c", HANGING]
    variables = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}
    result = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    assert "kernel 'vadd'" in result.stderr


RUNTIME = """
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>
void* allocate(int depth) {
  if (depth > 0) return allocate(depth - 1);
  cl_platform_id platform;
  clGetPlatformIDs(1, &platform, NULL);
  cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
  clHostMemAllocINTEL_fn function = clGetExtensionFunctionAddressForPlatform(platform, "clHostMemAllocINTEL");
  return function(context, NULL, 4, 0, NULL);
}"""
LEAKING = "void* allocate(int depth);\nint main(void) {\n  allocate(20);\n  allocate(20);\n}\n"


def test_findings_on_the_host_leave_out_the_runtimes_frames_and_objects():
    Path("runtime.c").write_text(RUNTIME)
    Path("main.c").write_text(LEAKING)
    subprocess.run(["clang-22", "-shared", "-fPIC", "runtime.c", "-lOpenCL", "-o", "libsycl.so"], check=True)
    subprocess.run(["clang-22", "-g", "main.c", "./libsycl.so", "-o", "main"], check=True)
    subprocess.run([REFCL, "check", "--report", "report.jsonl", "--", "./main"], capture_output=True, check=False)
    findings = [json.loads(line) for line in Path("report.jsonl").read_text().splitlines()]
    assert [finding["message"] for finding in findings] == ["1 USM host allocation is still held at exit"] * 2
    assert sorted(finding["notes"][0]["stack"][0]["line"] for finding in findings) == [3, 4]
