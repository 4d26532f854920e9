"""Makes SPIR-V modules with spirv-as and with Clang, and runs their kernels."""

import functools
import subprocess

import numpy as np
import pyopencl as cl

CAPABILITIES = "Addresses Linkage Kernel Int8 Int16 Int64 Float16 Float64 Vector16 GenericPointer Groups"
SCALARS = {"char": "Int 8 0", "short": "Int 16 0", "int": "Int 32 0", "long": "Int 64 0"}
SCALARS |= {"half": "Float 16", "float": "Float 32", "double": "Float 64"}
TYPES = "\n".join(
    [
        "%void = OpTypeVoid",
        "%bool = OpTypeBool",
        *(f"%{name} = OpType{definition}" for name, definition in SCALARS.items()),
        *(f"%{name}{size} = OpTypeVector %{name} {size}" for name in [*SCALARS, "bool"] for size in (2, 3, 4, 8)),
        *(f"%global_{name} = OpTypePointer CrossWorkgroup %{name}" for name in SCALARS),
        *(f"%{number}u = OpConstant %int {number}" for number in range(9)),
        "%input = OpTypePointer Input %long3",
        "%ids = OpVariable %input Input",
    ]
)


def assemble(text, version="1.4"):
    command = ["spirv-as", "--target-env", f"spv{version}", "-o", "-", "-"]
    result = subprocess.run(command, input=text.replace(";", "\n").encode(), capture_output=True, check=False)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout


def text_of(body, *parameters, head="", modes="", notes="", declarations="", functions=""):
    """The kernel `k`, in which a semicolon ends a line. Its parameters are %p0, %p1..., and its global id is %id."""
    return f"""
        {";".join(f"OpCapability {name}" for name in CAPABILITIES.split())}
        {head}
        %std = OpExtInstImport "OpenCL.std"
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %k "k" %ids
        {modes}
        {notes}
        OpDecorate %ids BuiltIn GlobalInvocationId
        {TYPES}
        {declarations}
        %k_type = OpTypeFunction %void {" ".join(f"%{name}" for name in parameters)}
        {functions}
        %k = OpFunction %void None %k_type
        {";".join(f"%p{index} = OpFunctionParameter %{name}" for index, name in enumerate(parameters))}
        %entry = OpLabel
        %id3 = OpLoad %long3 %ids
        %id = OpCompositeExtract %long %id3 0
        {body}
        OpReturn
        OpFunctionEnd
    """


def module_of(body, *parameters, **sections):
    return assemble(text_of(body, *parameters, **sections))


def from_source(source, *options):
    command = ["clang-22", "--target=spirv64v1.4", "-cl-std=CL3.0", "-O0", *options, "-c", "-xcl", "-", "-o", "-"]
    result = subprocess.run(command, input=source.encode(), capture_output=True, check=False)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout


@functools.cache
def queue():
    return cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))


def create(code):
    """PyOpenCL's own class would add options and a cache."""
    if isinstance(code, str):
        return cl._cl._Program(queue().context, code)
    return cl._cl._create_program_with_il(queue().context, code)


def build(code, options=""):
    program = create(code) if isinstance(code, str | bytes) else code
    try:
        program._build(options.encode(), None)
    except cl.Error:
        print(program.get_build_info(queue().device, cl.program_build_info.LOG))
        raise
    return program


def run(program, *arguments, size=None, local=None, kernel="k"):
    """Arrays become buffers. Returns the first of them, which also gives the global size."""
    flags = cl.mem_flags.COPY_HOST_PTR
    given = [cl.Buffer(queue().context, flags, hostbuf=a) if isinstance(a, np.ndarray) else a for a in arguments]
    launched = cl.Kernel(build(program) if isinstance(program, bytes) else program, kernel)
    for index, argument in enumerate(given):
        launched.set_arg(index, argument)
    cl.enqueue_nd_range_kernel(queue(), launched, (size or len(arguments[0]),), local and (local,))
    result = np.empty_like(arguments[0])
    cl.enqueue_copy(queue(), result, given[0])
    return result


def name_of(array):
    kind = {"f": {2: "half", 4: "float", 8: "double"}}.get(
        array.dtype.kind, {1: "char", 2: "short", 4: "int", 8: "long"}
    )
    return kind[array.itemsize]


def evaluate(code, result_type, *inputs, local=None, **sections):
    """Runs code that makes %r from %a, %b and %c, once for each element of the inputs."""
    result = np.zeros(len(inputs[0]), result_type)
    types = [name_of(array) for array in (result, *inputs)]
    places = [f"%at{n} = OpPtrAccessChain %global_{name} %p{n} %id" for n, name in enumerate(types)]
    loads = [f"%{'abc'[n]} = OpLoad %{name} %at{n + 1}" for n, name in enumerate(types[1:])]
    body = ";".join([*places, *loads, code, "OpStore %at0 %r"])
    return run(module_of(body, *(f"global_{name}" for name in types), **sections), result, *inputs, local=local)
