"""The checker, coverage, the debugger, the cache and the judge, on programs in SPIR-V."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from modules import assemble, from_source, module_of, text_of

REFCL = Path(os.environ["BUILD_FOLDER"]) / "bin/refcl"
APPLICATION = [sys.executable, "-B", Path(__file__).with_name("application.py"), "module.spv"]
OWN = "%at = OpPtrAccessChain %global_int %p0 %id; %x = OpLoad %int %at;"


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def output_of(*words, status=0, **variables):
    result = subprocess.run(words, env=os.environ | variables, capture_output=True, text=True, timeout=300, check=False)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout


def refcl(module, *words, kernel="k", constants=(), **options):
    Path("module.spv").write_bytes(module)
    return output_of(REFCL, *words, "--", *APPLICATION, kernel, *constants, **options)


def findings(module, kernel="k", status=66):
    refcl(module, "check", "--strict", "--report", "report.jsonl", kernel=kernel, status=status)
    return [json.loads(line) for line in Path("report.jsonl").read_text().splitlines()]


def test_a_finding_has_the_line_and_the_text_that_the_module_holds():
    notes = '%file = OpString "squares.cl"; OpSource OpenCL_C 120 %file "// one\n*data = id"'
    (finding,) = findings(module_of("OpLine %file 2 7;" + OWN + "OpStore %p0 %x", "global_int", notes=notes))
    assert [finding[key] for key in ("kind", "file", "line", "source")] == ["data-race", "squares.cl", 2, "*data = id"]


def test_a_finding_without_a_line_says_how_to_get_one():
    Path("module.spv").write_bytes(module_of(OWN + "OpStore %p0 %x", "global_int"))
    result = subprocess.run([REFCL, "check", "--", *APPLICATION, "k"], capture_output=True, text=True, check=False)
    assert "no line is known" in result.stderr
    assert ":0:0" not in result.stderr


@pytest.mark.parametrize("operation", ["OpIMul %int %x %big", "OpShiftLeftLogical %int %x %thirty"])
def test_an_overflow_is_a_fault_only_where_the_module_says_that_there_is_none(operation):
    body = f"{OWN} %r = {operation}; OpStore %at %r"
    declarations = "%big = OpConstant %int 1000000000; %thirty = OpConstant %int 30"
    assert findings(module_of(body, "global_int", declarations=declarations), status=0) == []
    (finding,) = findings(module_of(body, "global_int", declarations=declarations, notes="OpDecorate %r NoSignedWrap"))
    assert finding["kind"] == "undefined-result"


def test_an_atomic_is_too_narrow_only_where_the_source_could_have_said_so():
    attribute = "__attribute__((reqd_work_group_size(1, 1, 1)))"
    assert findings(from_source(attribute + " kernel void k(global int* p) { atomic_add(p, 1); }"), status=0) == []
    module = module_of(
        "%old = OpAtomicIAdd %int %p0 %2u %0u %1u", "global_int", modes="OpExecutionMode %k LocalSize 1 1 1"
    )
    assert [finding["kind"] for finding in findings(module)] == ["data-race"]


def test_a_member_of_an_aggregate_keeps_its_object_and_its_lack_of_a_value():
    declarations = "%pair = OpTypeStruct %global_int %int; %to_pair = OpTypePointer Function %pair"
    start = """
        %variable = OpVariable %to_pair Function; %unset = OpLoad %pair %variable
        %one = OpCompositeInsert %pair %p0 %unset 0; %base = OpCompositeExtract %global_int %one 0;"""
    overrun = start + "%at = OpPtrAccessChain %global_int %base %8u; OpStore %at %1u"
    assert [f["kind"] for f in findings(module_of(overrun, "global_int", declarations=declarations))] == [
        "out-of-bounds"
    ]
    unset = start + OWN + "%y = OpCompositeExtract %int %one 1; OpStore %at %y"
    assert [f["kind"] for f in findings(module_of(unset, "global_int", declarations=declarations))] == ["uninitialized"]


PROGRAM = "void body(int* data) {\n  int count = 6;\n  put(data + 8);\n}\n"
NAME = "_ZTSN4demo6KernelIiEE"


def described(is_inlined):
    """Line 3 of the program calls a function of SYCL's headers, whose line 40 stores past the end."""
    Path("main.cpp").write_text(PROGRAM)
    notes = f"""
        %own_path = OpString "{Path("main.cpp").absolute()}"; %header_path = OpString "/opt/include/sycl/put.hpp"
        %body_name = OpString "body"; %put_name = OpString "put"; %count_name = OpString "count"
        %data_name = OpString "_arg_data"; %int_name = OpString "int\""""
    declarations = """
        %40u = OpConstant %int 40; %32u = OpConstant %int 32; %to_int = OpTypePointer Function %int
        %put_type = OpTypeFunction %void %global_int
        %own = OpExtInst %void %debug DebugSource %own_path; %header = OpExtInst %void %debug DebugSource %header_path
        %unit = OpExtInst %void %debug DebugCompilationUnit %1u %4u %own %3u
        %signature = OpExtInst %void %debug DebugTypeFunction %0u %void
        %in_body = OpExtInst %void %debug DebugFunction %body_name %signature %own %1u %0u %unit %body_name %0u %1u
        %in_put = OpExtInst %void %debug DebugFunction %put_name %signature %header %1u %0u %unit %put_name %0u %1u
        %call_site = OpExtInst %void %debug DebugInlinedAt %3u %in_body
        %int_type = OpExtInst %void %debug DebugTypeBasic %int_name %32u %4u %0u
        %count = OpExtInst %void %debug DebugLocalVariable %count_name %int_type %own %2u %0u %in_body %0u
        %to_ints = OpExtInst %void %debug DebugTypePointer %int_type %5u %0u
        %data = OpExtInst %void %debug DebugLocalVariable %data_name %to_ints %own %1u %0u %in_body %0u %1u
        %plain = OpExtInst %void %debug DebugExpression"""
    store = "%l1 = OpExtInst %void %debug DebugLine %header %40u %40u %1u %1u; OpStore %target %1u"
    functions = f"""
        %put = OpFunction %void None %put_type; %target = OpFunctionParameter %global_int; %first = OpLabel
        %s1 = OpExtInst %void %debug DebugScope %in_put; {store}; OpReturn; OpFunctionEnd"""
    body = """
        %variable = OpVariable %to_int Function; %s2 = OpExtInst %void %debug DebugScope %in_body
        %l2 = OpExtInst %void %debug DebugLine %own %2u %2u %3u %3u
        %v = OpExtInst %void %debug DebugValue %data %p0 %plain
        %d = OpExtInst %void %debug DebugDeclare %count %variable %plain; OpStore %variable %6u
        %l3 = OpExtInst %void %debug DebugLine %own %3u %3u %3u %3u; %end = OpPtrAccessChain %global_int %p0 %8u;"""
    if is_inlined:
        body += "%s1 = OpExtInst %void %debug DebugScope %in_put %call_site;" + store.replace("%target", "%end")
    else:
        body += "%none = OpFunctionCall %void %put %end"
    head = 'OpExtension "SPV_KHR_non_semantic_info"; %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"'
    text = text_of(
        body, "global_int", head=head, notes=notes, declarations=declarations, functions="" if is_inlined else functions
    )
    return text.replace('"k"', f'"{NAME}"')


@pytest.mark.parametrize("is_inlined", [False, True])
def test_a_finding_in_a_header_has_the_callers_line_and_the_kernels_own_name(is_inlined):
    (finding,) = findings(assemble(described(is_inlined)), kernel=NAME)
    assert (Path(finding["file"]).name, finding["line"], finding["source"].strip()) == ("main.cpp", 3, "put(data + 8);")
    assert finding["kernel"] == "demo::Kernel<int>"
    assert "argument 0 'data' holds 32 bytes (8 ints)" in json.dumps(finding["notes"])
    assert NAME not in json.dumps([finding["message"], finding["notes"]])


def in_bounds():
    return assemble(described(False).replace("%p0 %8u", "%p0 %id"))


def test_coverage_has_the_lines_of_the_program():
    refcl(in_bounds(), "cover", "-o", "kernels.info", kernel=NAME)
    lines = Path("kernels.info").read_text().splitlines()
    assert [line for line in lines if line.startswith("SF:")] == [f"SF:{Path('main.cpp').absolute()}"]
    assert {"DA:2,1", "DA:3,1"} <= set(lines)


def test_a_debugger_stops_at_a_line_and_shows_a_variable():
    Path("module.spv").write_bytes(in_bounds())
    commands = [
        word
        for each in ("set breakpoint pending on", "break main.cpp:3", "run", "print count")
        for word in ("-ex", each)
    ]
    output = output_of("gdb", "-batch", "-nx", *commands, "--args", *APPLICATION, NAME, REFCL_DEBUG="1")
    assert "put(data + 8);" in output
    assert "$1 = 6" in output


SCALED = module_of(
    OWN + "%r = OpIMul %int %x %factor; OpStore %at %r",
    "global_int",
    notes="OpDecorate %factor SpecId 5",
    declarations="%factor = OpSpecConstant %int 1",
)


def test_the_cache_tells_specializations_apart(tmp_path):
    for factor in (2, 3, 2):
        output = refcl(SCALED, "run", constants=[f"5={factor}"], REFCL_CACHE=str(tmp_path / "cache"))
        assert json.loads(output) == [factor * index for index in range(8)]


def test_a_specialized_program_is_recorded_judged_and_extracted():
    driver = REFCL.parents[1] / "lib/refcl/librefcl.so"
    refcl(SCALED, "record", "--driver", driver, "-o", "app.trace", constants=["5=3"])
    output_of(REFCL, "compare", "--report", "report.jsonl", "app.trace")
    assert Path("report.jsonl").read_text() == ""
    output_of(REFCL, "replay", "app.trace")
    output_of(REFCL, "extract", "app.trace", "0", "-o", "out")
    output_of("clang-22", "-std=c99", "-Wall", "-Werror", "out/command.c", "-lOpenCL", "-o", "out/command")
    assert "clCreateProgramWithIL" in Path("out/command.c").read_text()
    output_of("out/command")


def test_the_judge_keeps_a_required_number_of_sub_groups():
    sections = {
        "modes": "OpExecutionMode %k SubgroupsPerWorkgroup 3; OpExecutionMode %k SubgroupSize 8",
        "notes": "OpDecorate %counts BuiltIn NumEnqueuedSubgroups",
        "declarations": "%to_count = OpTypePointer Input %int; %counts = OpVariable %to_count Input",
    }
    module = module_of(OWN + "%count = OpLoad %int %counts; OpStore %at %count", "global_int", **sections)
    driver = REFCL.parents[1] / "lib/refcl/librefcl.so"
    assert json.loads(refcl(module, "record", "--driver", driver, "-o", "app.trace")) == [3] * 8
    output_of(REFCL, "compare", "--report", "report.jsonl", "app.trace")
    assert Path("report.jsonl").read_text() == ""


@pytest.mark.parametrize(("alignment", "kinds"), [(4, []), (8, ["misaligned"])])
def test_an_access_needs_only_the_alignment_that_it_states(alignment, kinds):
    declarations = """
        %four = OpTypeArray %int %4u; %to_four = OpTypePointer Function %four
        %to_int = OpTypePointer Function %int; %to_long = OpTypePointer Function %long"""
    body = f"""
        %array = OpVariable %to_four Function; %second = OpAccessChain %to_int %array %1u
        %pair = OpBitcast %to_long %second; OpStore %pair %id Aligned {alignment}"""
    found = findings(module_of(body, "global_int", declarations=declarations), status=66 if kinds else 0)
    assert [finding["kind"] for finding in found] == kinds
