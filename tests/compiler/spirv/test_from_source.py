"""OpenCL C gives the same bits through Clang's SPIR-V as it does from source."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl
import pytest
from modules import build, from_source, queue, run

ITEMS = 32
PRELUDE = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
ANY_AND_ALL = """
#define any(x) ({ __typeof__(x) v_ = (x); int n_ = 0; COUNT_SIGNS; n_ != 0; })
#define all(x) ({ __typeof__(x) v_ = (x); int n_ = 0; COUNT_SIGNS; n_ == __builtin_vectorelements(v_); })
#define COUNT_SIGNS for (int i_ = 0; i_ < __builtin_vectorelements(v_); ++i_) n_ += v_[i_] < 0
"""


def assert_same_bits(type, expressions, *more, parameters="", start=""):
    """Each expression has x, y and z of the type, and n, which is an int."""
    stores = "".join(f"out[{row} * {ITEMS} + i] = ({type})({each});\n" for row, each in enumerate(expressions))
    source = f"""{PRELUDE}
        kernel void k(global {type}* out, global {type}* in{parameters}) {{
          int i = get_global_id(0), n = i % 5 + 1;
          {type} x = in[i], y = in[i + {ITEMS}], z = in[i + {2 * ITEMS}];
          {start}
          {stores}
        }}"""
    scalar = type.rstrip("0123456789")
    dtype = np.dtype(
        {"half": "f2", "float": "f4", "double": "f8", "char": "i1", "int": "i4", "uint": "u4", "ulong": "u8"}[scalar]
    )
    lanes, random = int(type.removeprefix(scalar) or 1), np.random.default_rng(1)
    count = 3 * ITEMS * lanes
    inputs = (
        random.normal(0, 2, count).astype(dtype)
        if dtype.kind == "f"
        else np.frombuffer(random.bytes(count * dtype.itemsize), dtype)
    )
    out = np.zeros((len(expressions), ITEMS * lanes), dtype)
    expected, actual = (
        run(program, out, inputs, *more, size=ITEMS, local=16)
        for program in (build(source, "-cl-std=CL3.0"), build(from_source(source)))
    )
    assert [
        e for e, a, b in zip(expressions, expected, actual, strict=True) if not np.array_equal(a, b, equal_nan=True)
    ] == []
    assert expected.any(axis=1).all()


def calls(names, arguments):
    return [f"{name}({arguments})" for name in names.split()]


@pytest.mark.parametrize("type", ["float", "double4", "half2"])
def test_maths(type):
    integer = re.sub(r"^[a-z]+", "int", type)
    one = """acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erfc erf exp exp2 exp10
        expm1 fabs floor lgamma log log2 log10 log1p logb rint round rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma
        trunc degrees radians sign normalize length"""
    two = """atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr remainder max min step
        distance dot"""
    expressions = calls(one, "x") + calls(two, "x, y") + calls("fma mad mix", "x, y, z")
    expressions += calls("clamp smoothstep", "x, x + 1, y") + calls("ldexp pown rootn", f"x, ({integer})n")
    expressions += [f"{call} + z" for call in calls("fract modf sincos", "x, &z")]
    expressions += [f"{call} + convert_{type}(e)" for call in [*calls("frexp lgamma_r", "x, &e"), "remquo(x, y, &e)"]]
    expressions += [f"convert_{type}({call})" for call in ["ilogb(x)", *calls("isfinite isnormal signbit", "x")]]
    assert_same_bits(type, expressions, start=f"{integer} e;")


def test_fast_maths():
    names = "cos exp exp2 exp10 log log2 log10 recip rsqrt sin sqrt tan"
    each = calls(names, "x") + calls("divide powr", "x, y")
    geometry = ["cross(x, y)", "fast_distance(x, y)", *calls("fast_length fast_normalize", "x")]
    assert_same_bits("float4", [prefix + call for prefix in ("half_", "native_") for call in each] + geometry)


@pytest.mark.parametrize("type", ["char16", "int", "uint2", "ulong", "ulong16"])
def test_integers(type):
    expressions = calls("clz ctz popcount", "x") + calls("add_sat sub_sat hadd rhadd max min mul_hi rotate", "x, y")
    expressions += [*calls("mad_hi mad_sat bitselect select", "x, y, z"), "clamp(x, min(y, z), max(y, z))"]
    expressions += [f"as_{type}({call})" for call in ("abs(x)", "abs_diff(x, y)")]
    assert_same_bits(type, [*expressions, f"x / (y | ({type})1)", f"x % (y | ({type})1)", "x << y", "x >> y"])


def test_conversions_loads_and_stores():
    modes = ["_rte", "_rtz", "_rtp", "_rtn"]
    expressions = [f"convert_float4(convert_{to}4_sat{mode}(x * 99))" for to in ("char", "uchar") for mode in modes]
    expressions += [f"convert_float4{mode}(as_int4(x))" for mode in modes]
    expressions += [f"(vstore_half4{mode}(x, 1, h), vload_half4(1, h))" for mode in modes]
    expressions += ["(vstorea_half4_rtp(y, 0, h), vloada_half4(0, h))", "(vstore_half(x.y, 2, h), vload_half(2, h))"]
    expressions += ["vload4(i, (global float*)in + 1)", "(vstore3(y.zyx, 0, (float*)&z), z)"]
    expressions += ["shuffle(x, as_uint4(y))", "shuffle2(x, y, as_uint4(z))"]
    assert_same_bits("float4", expressions, start="ulong2 room; half* h = (half*)&room;")


@pytest.mark.parametrize("type", ["int", "ulong", "float"])
def test_groups(type):
    folds = [
        f"{kind}_{name}" for kind in ("reduce", "scan_inclusive", "scan_exclusive") for name in ("add", "min", "max")
    ]
    expressions = [
        f"{scope}_{fold}(x)" for scope in ("work_group", "sub_group", "sub_group_non_uniform") for fold in folds
    ]
    expressions += calls("work_group_broadcast sub_group_broadcast sub_group_non_uniform_broadcast", "x, 3")
    expressions += calls("sub_group_shuffle sub_group_shuffle_xor sub_group_shuffle_up sub_group_shuffle_down", "x, n")
    expressions += calls("work_group_any sub_group_any sub_group_non_uniform_all", "i != 3")
    expressions += ["sub_group_clustered_reduce_max(x, 4)", "sub_group_broadcast_first(x)", "sub_group_elect()"]
    expressions += calls("sub_group_ballot_bit_count sub_group_ballot_find_msb", "sub_group_ballot(n > 2)")
    assert_same_bits(type, expressions)


def test_work_item_functions():
    expressions = calls("get_global_size get_local_size get_local_id get_num_groups get_group_id", "0")
    expressions += calls(
        "get_work_dim get_local_linear_id get_global_linear_id get_sub_group_size get_sub_group_id", ""
    )
    expressions += calls("get_max_sub_group_size get_num_sub_groups get_sub_group_local_id", "")
    assert_same_bits("ulong", [*expressions, "get_enqueued_local_size(0)", "get_global_size(n % 3)"])


def test_atomics_address_spaces_and_copies():
    start = """local int tile[16]; local atomic_int cells[16]; local atomic_int* own = cells + i % 16;
        event_t event = async_work_group_strided_copy(tile, in, 16, 3, 0); wait_group_events(1, &event);
        atomic_store(own, x); int* anywhere = n > 2 ? (int*)tile : (int*)in;"""
    names = " ".join(f"atomic_fetch_{name}" for name in ("add", "sub", "or", "xor", "min", "max", "and"))
    expressions = [*calls(names + " atomic_exchange", "own, y + n"), "atomic_load(own)", "tile[15 - i % 16]"]
    expressions += ["to_local(anywhere) != 0", "to_global(anywhere) != 0", "anywhere[n]"]
    assert_same_bits("int", expressions, start=start)


def test_images():
    pixels = np.random.default_rng(1).integers(0, 256, (4, 8, 4), np.uint8)
    format = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8)
    image = cl.Image(queue().context, cl.mem_flags.COPY_HOST_PTR, format, (8, 4), hostbuf=pixels)
    sampler = cl.Sampler(queue().context, False, cl.addressing_mode.CLAMP, cl.filter_mode.NEAREST)
    start = "const sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;"
    expressions = [
        "read_imagef(image, smooth, x.xy)",
        "read_imagef(image, given, x.xy)",
        "read_imagef(image, (int2)(n, 1))",
    ]
    expressions += calls("get_image_width get_image_height", "image")
    assert_same_bits(
        "float4", expressions, image, sampler, parameters=", image2d_t image, sampler_t given", start=start
    )


def test_random_kernels(tmp_path):
    """Clang 22 makes invalid modules of any() and all(), so the kernels get their own."""
    header = tmp_path / "any.h"
    header.write_text(ANY_AND_ALL)
    compare = Path(__file__).parents[1] / "random/compare.py"
    producer = f"clang-22 --target=spirv64v1.4 -O0 -include {header} -c -xcl - -o -"
    command = [sys.executable, "-B", compare, "0:40", "--target", "native", "--spirv", producer]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout
