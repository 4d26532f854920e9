"""PyOpenCL's arrays and generated algorithms, against NumPy."""

import numpy as np
import pyopencl as cl
import pyopencl.algorithm
import pyopencl.array as cla
import pyopencl.bitonic_sort
import pyopencl.clmath
import pyopencl.clrandom
import pyopencl.scan
import pyopencl.tools
import pytest
from numpy.testing import assert_allclose, assert_array_equal

pytestmark = pytest.mark.usefixtures("launches_kernels")

SIZE = 100_003


@pytest.fixture(scope="module", autouse=True)
def queue():
    (platform,) = cl.get_platforms()
    return cl.CommandQueue(cl.Context(platform.get_devices()))


def sample(dtype, low=1, high=100, size=SIZE, seed=0):
    return np.random.default_rng(seed).uniform(low, high, size).astype(dtype)


@pytest.mark.parametrize("dtype", [np.int32, np.int64, np.float32, np.float64])
def test_arithmetic(queue, dtype):
    a, b = sample(dtype), sample(dtype, seed=1)
    x, y = cla.to_device(queue, a), cla.to_device(queue, b)
    assert_array_equal((x * y).get(), a * b)
    assert_array_equal(abs(x - y).get(), abs(a - b))
    assert_array_equal(cla.if_positive(x > y, x, y).get(), np.maximum(a, b))
    assert_allclose((2 * x + y / x).get(), 2 * a + b / a, rtol=1e-6)


def test_complex_arithmetic(queue):
    a = (sample(np.float32, -2, 2) + 1j * sample(np.float32, -2, 2, seed=1)).astype(np.complex64)
    x = cla.to_device(queue, a)
    assert_allclose((x * x.conj() / (x + 5)).get(), a * a.conj() / (a + 5), rtol=1e-5)
    assert_allclose(cl.clmath.exp(x).get(), np.exp(a), rtol=1e-5)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", ["sqrt", "exp", "log", "sin", "tanh", "floor"])
def test_maths(queue, name, dtype):
    a = sample(dtype, 0.01, 20)
    result = getattr(cl.clmath, name)(cla.to_device(queue, a)).get()
    assert_allclose(result, getattr(np, name)(a.astype(np.longdouble)), rtol=5 * np.finfo(dtype).eps)


@pytest.mark.parametrize("dtype", [np.int32, np.float64])
def test_reductions(queue, dtype):
    a = sample(dtype, -100, 100)
    x = cla.to_device(queue, a)
    assert cla.min(x).get() == a.min()
    assert cla.max(x).get() == a.max()
    assert_allclose(cla.sum(x).get(), a.sum(), rtol=1e-10)
    assert_allclose(cla.dot(x, x).get(), a @ a, rtol=1e-10)


@pytest.mark.parametrize("size", [1, 1025, SIZE])
def test_prefix_sum(queue, size):
    a = sample(np.int32, size=size)
    assert_array_equal(cla.cumsum(cla.to_device(queue, a)).get(), a.cumsum())


def test_segmented_scan(queue):
    a, starts = sample(np.int32), sample(np.float32) < 2
    starts[0] = True
    scan = cl.scan.GenericScanKernel(
        queue.context,
        np.int32,
        arguments="int *a, char *starts, int *out",
        input_expr="a[i]",
        scan_expr="across_seg_boundary ? b : a + b",
        neutral="0",
        is_segment_start_expr="starts[i]",
        output_statement="out[i] = item",
    )
    out = cla.empty(queue, SIZE, np.int32)
    scan(cla.to_device(queue, a), cla.to_device(queue, starts.astype(np.int8)), out)
    assert_array_equal(out.get(), np.concatenate([part.cumsum() for part in np.split(a, starts.nonzero()[0])]))


def test_stream_compaction(queue):
    a = sample(np.int32)
    kept, count, _ = cl.algorithm.copy_if(cla.to_device(queue, a), "ary[i] % 3 == 0")
    assert_array_equal(kept.get()[: count.get()], a[a % 3 == 0])


def test_radix_sort_is_stable(queue):
    keys, values = sample(np.int32, 0, 1 << 16), np.arange(SIZE, dtype=np.int32)
    sort = cl.algorithm.RadixSort(queue.context, "int *keys, int *values", "keys[i]", ["keys", "values"])
    (sorted_keys, sorted_values), _ = sort(cla.to_device(queue, keys), cla.to_device(queue, values), key_bits=16)
    assert_array_equal(sorted_keys.get(), np.sort(keys))
    assert_array_equal(sorted_values.get(), np.argsort(keys, kind="stable"))


def test_bitonic_sort(queue):
    a = sample(np.float32, size=(4, 256))
    result, _ = cl.bitonic_sort.BitonicSort(queue.context)(cla.to_device(queue, a), axis=1)
    assert_array_equal(result.get(), np.sort(a))


def test_slices_and_gathers(queue):
    a, indices = sample(np.float32), sample(np.int32, 0, SIZE, size=999)
    x = cla.to_device(queue, a)
    assert_array_equal((x[7:1007] + x[100:1100]).get(), a[7:1007] + a[100:1100])
    assert_array_equal(cla.take(x, cla.to_device(queue, indices)).get(), a[indices])


def test_random_numbers_are_normal(queue):
    numbers = cl.clrandom.PhiloxGenerator(queue.context, seed=1).normal(queue, SIZE, np.float32).get()
    assert_allclose(np.quantile(numbers, [0.1587, 0.5, 0.8413]), [-1, 0, 1], atol=0.03)


def test_a_struct_has_the_layout_that_the_host_expects(queue):
    fields = np.dtype([("tag", np.int8), ("value", np.float64), ("count", np.int16)])
    dtype, _ = cl.tools.match_dtype_to_c_struct(queue.device, "record", fields)
    assert [dtype.fields[name][1] for name in dtype.names] == [0, 8, 16]
    assert dtype.itemsize == 24


def test_shared_virtual_memory(queue):
    a = cl.fsvm_empty(queue.context, SIZE, np.int32)
    a[:] = np.arange(SIZE)
    program = cl.Program(queue.context, "kernel void twice(global int* a) { a[get_global_id(0)] *= 2; }").build()
    program.twice(queue, a.shape, None, cl.SVM(a)).wait()
    assert_array_equal(a, 2 * np.arange(SIZE))


def test_a_cached_binary_is_used_again(queue, capfd):
    source = "kernel void square(global int* a) { int i = get_global_id(0); a[i] = i * i; }"
    cl.Program(queue.context, source).build()
    program = cl.Program(queue.context, source).build()
    assert "refcl: clCreateProgramWithBinary" in capfd.readouterr().err
    out = cla.empty(queue, 100, np.int32)
    program.square(queue, out.shape, None, out.data)
    assert_array_equal(out.get(), np.arange(100) ** 2)
