"""What DPC++ counts on, in modules that are shaped like its own."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from modules import module_of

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


def test_a_module_may_declare_the_decorations_of_a_device_global():
    head = 'OpCapability !6146; OpExtension "SPV_INTEL_global_variable_decorations"'
    assert refcl(module_of(OWN + "OpStore %at %7u", "global_int", head=head), "run").stdout == f"{[7] * 8}\n"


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
