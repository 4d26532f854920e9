"""Before the checks go into a module with lines, its calls are inlined and its objects split. No fault may get lost."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from modules import module_of

REFCL = Path(os.environ["BUILD_FOLDER"]) / "bin/refcl"
APPLICATION = [sys.executable, "-B", Path(__file__).with_name("application.py"), "module.spv", "k"]

DECLARATIONS = """
    %row = OpTypeArray %int %2u; %view = OpTypeStruct %global_int %row %int; %to_view = OpTypePointer Function %view
    %to_int = OpTypePointer Function %int; %to_pointer = OpTypePointer Function %global_int
    %to_int2 = OpTypePointer Function %int2; %to_long = OpTypePointer Function %long
    %to_float = OpTypePointer Function %float; %no_view = OpConstantNull %view
    %element_type = OpTypeFunction %to_int %to_view %int; %escape_type = OpTypeFunction %to_int
    %number_type = OpTypeFunction %int %int; %to_row = OpTypePointer UniformConstant %row
    %to_entry = OpTypePointer UniformConstant %int; %entries = OpConstantComposite %row %3u %4u
    %table = OpVariable %to_row UniformConstant %entries"""
FUNCTIONS = """
    %element = OpFunction %to_int None %element_type; %this = OpFunctionParameter %to_view
    %index = OpFunctionParameter %int; %e = OpLabel; OpLine %file 1 1
    %place = OpAccessChain %to_int %this %1u %index; OpReturnValue %place; OpFunctionEnd
    %escape = OpFunction %to_int None %escape_type; %f = OpLabel; OpLine %file 2 1
    %brief = OpVariable %to_int Function; OpStore %brief %1u; OpReturnValue %brief; OpFunctionEnd
    %add_to_unset = OpFunction %int None %number_type; %term = OpFunctionParameter %int; %g = OpLabel; OpLine %file 4 1
    %total = OpVariable %to_int Function; %old = OpLoad %int %total; %new = OpIAdd %int %old %term
    OpReturnValue %new; OpFunctionEnd
    %look_up = OpFunction %int None %number_type; %key = OpFunctionParameter %int; %h = OpLabel; OpLine %file 5 1
    %slot = OpAccessChain %to_entry %table %key; %found = OpLoad %int %slot; OpReturnValue %found; OpFunctionEnd"""
# %b is a copy of %a, whose pointer and first element are set.
START = """
    OpLine %file 3 1; %a = OpVariable %to_view Function; %b = OpVariable %to_view Function
    %a_data = OpAccessChain %to_pointer %a %0u; OpStore %a_data %p0
    %a_first = OpFunctionCall %to_int %element %a %0u; OpStore %a_first %5u; OpCopyMemory %b %a
    %b_data = OpAccessChain %to_pointer %b %0u; %data = OpLoad %global_int %b_data
    %b_first = OpFunctionCall %to_int %element %b %0u; %at = OpPtrAccessChain %global_int %data %id;"""
SQUARE = "%x = OpLoad %int %from; %r = OpIMul %int %x %x; OpStore %at %r"


def element(index):
    return f"%from = OpFunctionCall %to_int %element %b %{index}u; {SQUARE}"


def check(body, folder, lanes):
    notes = '%file = OpString "view.cpp"'
    module = module_of(START + body, "global_int", notes=notes, declarations=DECLARATIONS, functions=FUNCTIONS)
    (folder / "module.spv").write_bytes(module)
    command = [REFCL, "check", "--report", "report.jsonl", "--", *APPLICATION]
    environment = os.environ | {"_REFCL_LANES": lanes}
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    kinds = [json.loads(line)["kind"] for line in (folder / "report.jsonl").read_text().splitlines()]
    return kinds, json.loads(result.stdout)


CORRECT = {
    "a copied member": (element(0), 25),
    "members as a vector": (
        """%both = OpBitcast %to_int2 %b_first; %v = OpLoad %int2 %both
        %x = OpCompositeExtract %int %v 0; OpStore %at %x""",
        5,
    ),
    "a member as another type": (
        "%real = OpBitcast %to_float %b_first; %v = OpLoad %float %real; %x = OpBitcast %int %v; OpStore %at %x",
        5,
    ),
    "members as one number": (
        "%both = OpBitcast %to_long %b_first; %v = OpLoad %long %both; %x = OpUConvert %int %v; OpStore %at %x",
        5,
    ),
    "a constant": ("%x = OpFunctionCall %int %look_up %1u; OpStore %at %x", 4),
    "a cleared object": ("OpStore %b %no_view;" + element(1), 0),
}
FAULTY = {
    "an unset member": (element(1), "uninitialized"),
    "an unset variable of a function": ("%x = OpFunctionCall %int %add_to_unset %1u; OpStore %at %x", "uninitialized"),
    "an index beyond a constant": ("%x = OpFunctionCall %int %look_up %2u; OpStore %at %x", "out-of-bounds"),
    "an index beyond the object": (element(8), "out-of-bounds"),
    "an index beyond the member": ("%from = OpAccessChain %to_int %b %1u %2u;" + SQUARE, "out-of-bounds"),
    "a copied pointer": ("%far = OpPtrAccessChain %global_int %data %8u; OpStore %far %1u", "out-of-bounds"),
    "a variable of a function that has returned": ("%from = OpFunctionCall %to_int %escape;" + SQUARE, "out-of-bounds"),
    "a misaligned vector": (
        """%second = OpFunctionCall %to_int %element %b %1u; %both = OpBitcast %to_int2 %second
        %v = OpCompositeConstruct %int2 %1u %1u; OpStore %both %v""",
        "misaligned",
    ),
}


@pytest.mark.parametrize("lanes", ["0", "3"])
@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_use_has_its_value_and_no_finding(name, lanes, tmp_path):
    body, value = CORRECT[name]
    assert check(body, tmp_path, lanes) == ([], [value] * 8)


@pytest.mark.parametrize("lanes", ["0", "3"])
@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_is_found(name, lanes, tmp_path):
    body, kind = FAULTY[name]
    assert kind in check(body, tmp_path, lanes)[0]
