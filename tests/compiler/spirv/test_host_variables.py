"""Intel's copies to and from a variable at module scope, on which SYCL's device_global rests."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl
import pytest
from modules import build, create, module_of, queue, run

READ_WRITE = 2


def program_with_table():
    """The kernel returns the table's old elements, and stores 7 in them."""
    head = 'OpCapability !6146; OpExtension "SPV_INTEL_global_variable_decorations"'
    name = int.from_bytes(b"tab\0", "little")
    declarations = """
        %four = OpTypeArray %int %4u; %to_four = OpTypePointer CrossWorkgroup %four
        %first = OpConstantComposite %four %1u %2u %3u %4u
        %hidden = OpVariable %to_four CrossWorkgroup %first; %table = OpVariable %to_four CrossWorkgroup %first"""
    body = """
        %element = OpAccessChain %global_int %table %id; %old = OpLoad %int %element; OpStore %element %7u
        %at = OpPtrAccessChain %global_int %p0 %id; OpStore %at %old"""
    notes = f'OpName %hidden "hidden"; OpDecorate %table !6147 !{READ_WRITE} !{name}'
    return create(module_of(body, "global_int", head=head, notes=notes, declarations=declarations))


def copy(verb, program, array, offset=0, name=b"tab", after=None):
    """It blocks unless it is to wait for an event."""
    pointer, size = ctypes.c_void_p, ctypes.c_size_t
    find = ctypes.CDLL("libOpenCL.so.1").clGetExtensionFunctionAddressForPlatform
    find.restype = pointer
    address = find(pointer(queue().device.platform.int_ptr), f"clEnqueue{verb}GlobalVariableINTEL".encode())
    types = [pointer, pointer, ctypes.c_char_p, ctypes.c_uint, size, size, pointer, ctypes.c_uint, pointer, pointer]
    waits = (1, ctypes.byref(pointer(after.int_ptr))) if after else (0, None)
    code = ctypes.CFUNCTYPE(ctypes.c_int, *types)(address)(
        queue().int_ptr, program.int_ptr, name, not after, array.nbytes, offset, array.ctypes.data, *waits, None
    )
    return cl.status_code.to_string(code)


def test_the_host_and_kernels_see_each_others_writes():
    program, seen = build(program_with_table()), np.zeros(4, np.int32)
    assert (copy("Read", program, seen), seen.tolist()) == ("SUCCESS", [1, 2, 3, 4])
    assert copy("Write", program, np.int32([8, 9]), offset=4) == "SUCCESS"
    assert run(program, seen, size=3).tolist() == [1, 8, 9, 4]
    assert (copy("Read", program, seen), seen.tolist()) == ("SUCCESS", [7, 7, 7, 4])


def test_a_copy_keeps_the_variable_of_a_released_program():
    program, seen, gate = build(program_with_table()), np.zeros(4, np.int32), cl.UserEvent(queue().context)
    assert copy("Read", program, seen, after=gate) == "SUCCESS"
    del program
    assert not seen.any()
    gate.set_status(cl.command_execution_status.COMPLETE)
    queue().finish()
    assert seen.tolist() == [1, 2, 3, 4]


COPY_BESIDE_A_KERNEL = """
import sys, numpy as np, pyopencl as cl, test_host_variables as t
program, other = t.build(t.program_with_table()), cl.CommandQueue(t.queue().context)
cl.Kernel(program, "k")(other, (4,), None, cl.Buffer(other.context, cl.mem_flags.READ_WRITE, 16))
if sys.argv[1] == "wait": other.finish()
t.copy("Read", program, np.zeros(4, np.int32))
other.finish()
"""


@pytest.mark.parametrize(("order", "is_reported"), [("wait", False), ("none", True)])
def test_a_copy_races_with_a_kernel(order, is_reported):
    command = [
        Path(os.environ["BUILD_FOLDER"]) / "bin/refcl",
        "check",
        "--",
        sys.executable,
        "-B",
        "-c",
        COPY_BESIDE_A_KERNEL,
        order,
    ]
    result = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True, check=False)
    assert result.returncode == (66 if is_reported else 0), result.stderr
    assert ("same bytes of a program-scope variable of 16 bytes" in result.stderr) == is_reported


@pytest.mark.parametrize("verb", ["Read", "Write"])
def test_a_wrong_copy_has_its_error(verb):
    program, two = program_with_table(), np.zeros(2, np.int32)
    assert copy(verb, program, two) == "INVALID_PROGRAM_EXECUTABLE"
    build(program)
    assert copy(verb, program, two, offset=8) == "SUCCESS"
    assert [copy(verb, program, two, offset) for offset in (9, 2**64 - 4)] == ["INVALID_VALUE"] * 2
    assert copy(verb, program, two, name=None) == "INVALID_VALUE"
    assert copy(verb, program, two, name=b"hidden") == "INVALID_ARG_VALUE"
