// The same bits: what a kernel's results may not depend on.
#include <sched.h>
#include <unistd.h>
#include <xmmintrin.h>

#include <bit>
#include <cfenv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>

#include "conformance/harness/harness.hpp"

namespace refcl::conformance {
namespace {

uint32_t bits(float value) { return std::bit_cast<uint32_t>(value); }

// Positive and finite, over many binades.
std::vector<float> samples(size_t count, unsigned salt) {
  std::vector<float> values(count);
  for (size_t i = 0; i < count; ++i) {
    const uint32_t hash = static_cast<uint32_t>((i + 1) * (salt + 1)) * 2654435761U;
    values[i] = std::bit_cast<float>(0x3c000000U + hash % 0x06000000U);
  }
  return values;
}

void expect_same_bits(const std::vector<uint32_t>& actual, const std::vector<uint32_t>& expected,
                      std::string_view what) {
  for (size_t i = 0; i < expected.size(); ++i) {
    expect(actual[i] == expected[i], "{}: result {} is {:#x}, not {:#x}", what, i, actual[i], expected[i]);
  }
}

// T is float or a vector of it.
constexpr const char* kMixedMaths = R"(
  kernel void k(global T* out, global const T* in) {
    T x = in[get_global_id(0)];
    T sum = sin(x) * exp(-x) + log(x) / sqrt(x);
    for (int i = 1; i < 9; ++i) sum += x / (float)i;
    out[get_global_id(0)] = sum + pow(x, (T)0.3f) + native_cos(x) * half_exp(-x) + native_rsqrt(x);
  })";
constexpr size_t kSamples = 4096;

std::vector<uint32_t> mixed_maths(const Session& session, const char* options, Range range = {kSamples}) {
  return run<uint32_t>(session, session.kernel(kMixedMaths, options), range, kSamples,
                       session.buffer_of(samples(kSamples, 0)));
}

// What `measure` returns in a new process that has this many threads. With one thread it also has one CPU.
std::string with_threads(const char* count, const std::function<std::string(const Session&)>& measure) {
  const Capture capture(STDIN_FILENO);  // a descriptor that no driver writes to
  in_child([&] {
    setenv("REFCL_THREADS", count, 1);
    if (std::string_view(count) == "1") {
      cpu_set_t set;
      CPU_ZERO(&set);
      CPU_SET(sched_getcpu(), &set);
      sched_setaffinity(0, sizeof set, &set);
    }
    const std::string result = measure(Session());
    expect(write(STDIN_FILENO, result.data(), result.size()) == std::ssize(result), "cannot pass on a result");
  });
  return capture.text();
}

CASE("kernels/same-bits-at-any-thread-count", kReference, "Results are the same on one thread and on several.") {
  const auto measure = [](const Session& session) {
    const std::vector<uint32_t> result = mixed_maths(session, "-DT=float");
    return std::string(reinterpret_cast<const char*>(result.data()), kSamples * sizeof(uint32_t));
  };
  expect(with_threads("1", measure) == with_threads("5", measure), "one thread and five give different bits");
}

CASE("kernels/same-bits-at-any-width", kReference, "Results are the same for scalars and vectors, at any local size.") {
  const Session session;
  const std::vector<uint32_t> scalar = mixed_maths(session, "-DT=float", {kSamples, 1});
  expect_same_bits(mixed_maths(session, "-DT=float", {kSamples, 64}), scalar, "work-groups of 64");
  expect_same_bits(mixed_maths(session, "-DT=float4", {kSamples / 4}), scalar, "float4");
}

CASE("kernels/same-bits-under-any-option", kReference,
     "-cl-opt-disable and the fast-math options change no result of the maths library.") {
  const Session session;
  const std::vector<uint32_t> plain = mixed_maths(session, "-DT=float");
  for (const char* options : {"-DT=float -cl-opt-disable", "-DT=float -cl-fast-relaxed-math"}) {
    expect_same_bits(mixed_maths(session, options), plain, options);
  }
}

CASE("kernels/fast-math-options-only-define-macros", kReference,
     "The fast-math options and -cl-denorms-are-zero define their macros, and leave IEEE arithmetic as it is.") {
  const Session session;
  constexpr const char* kSource = R"(
    kernel void k(global float* out, global const float* in) {
      float one = in[0], big = in[1], nan = in[2], tiny = in[3], zero = in[4], five = in[5];
      out[0] = (one + big) - big;
      out[1] = nan != nan;
      out[2] = isnan(nan) + isinf(big * big * big * big);
      out[3] = tiny * 0.5f;
      out[4] = -zero + 0.0f;
      out[5] = five / 3.0f;
      out[6] = out[7] = 0;
    #ifdef __FAST_RELAXED_MATH__
      out[6] = 1;
    #endif
    #if __FINITE_MATH_ONLY__
      out[7] = 1;
    #endif
    })";
  constexpr float kTiny = std::numeric_limits<float>::min();
  const Memory in = session.buffer_of<float>({1, 1e10F, NAN, kTiny, 0, 5});
  struct Row {
    const char* options;
    float relaxed_macro;
    float finite_macro;
  };
  for (const Row& row : {Row{"-cl-fast-relaxed-math", 1, 1}, Row{"-cl-finite-math-only -cl-denorms-are-zero", 0, 1},
                         Row{"-cl-unsafe-math-optimizations -cl-no-signed-zeros -cl-mad-enable", 0, 0}}) {
    expect_same_bits(run<uint32_t>(session, session.kernel(kSource, row.options), {1}, 8, in),
                     {bits(0), bits(1), bits(2), bits(kTiny / 2), bits(0), bits(5.0F / 3), bits(row.relaxed_macro),
                      bits(row.finite_macro)},
                     row.options);
  }
}

void expect_multiply_add(const Session& session, const std::string& source, const char* options, bool fused) {
  constexpr size_t kCount = 256;
  const std::vector<float> a = samples(kCount, 1);
  const std::vector<float> b = samples(kCount, 2);
  std::vector<float> c(kCount);
  std::vector<uint32_t> expected(kCount);
  for (size_t i = 0; i < kCount; ++i) {
    // Only the product's rounding error is left if the operation is fused, and nothing otherwise.
    c[i] = -(a[i] * b[i]);
    expected[i] = bits(fused ? std::fma(a[i], b[i], c[i]) : 0);
  }
  const Kernel kernel = session.kernel(source + R"(
    kernel void k(global float* out, global float* a, global float* b, global float* c) {
      size_t i = get_global_id(0);
      out[i] = f(a[i], b[i], c[i]);
    })",
                                       options);
  expect_same_bits(run<uint32_t>(session, kernel, {kCount}, kCount, session.buffer_of(a), session.buffer_of(b),
                                 session.buffer_of(c)),
                   expected, fmt::format("'{}' with options '{}'", source, options));
}

CASE("kernels/contraction-follows-the-source", kReference,
     "a * b + c in one expression is always fused, and across statements never, under any option.") {
  const Session session;
  for (const char* options : {"-cl-opt-disable", "-cl-fast-relaxed-math"}) {
    expect_multiply_add(session, "float f(float a, float b, float c) { return a * b + c; }", options, true);
    expect_multiply_add(session, "float f(float a, float b, float c) { float p = a * b; return p + c; }", options,
                        false);
  }
}

CASE("kernels/contraction-can-be-turned-off", required::kFloatPragmas, "Under FP_CONTRACT OFF nothing is fused.") {
  expect_multiply_add(
      Session(), "#pragma OPENCL FP_CONTRACT OFF\nfloat f(float a, float b, float c) { return a * b + c; }", "", false);
}

CASE("kernels/native-functions-use-no-estimates", kReference,
     "The native_ and half_ reciprocals and roots are IEEE operations, not a CPU's own estimates.") {
  const Session session;
  const Kernel kernel = session.kernel(R"(
    kernel void k(global float8* out, global const float* in) {
      float x = in[get_global_id(0)];
      out[get_global_id(0)] = (float8)(native_recip(x), native_divide(3.0f, x), native_sqrt(x), native_rsqrt(x),
                                       half_recip(x), half_divide(3.0f, x), half_sqrt(x), half_rsqrt(x));
    })");
  const std::vector<float> in = samples(256, 3);
  std::vector<uint32_t> expected;
  for (const float x : in) {
    for (int family = 0; family < 2; ++family) {
      expected.insert(expected.end(), {bits(1 / x), bits(3 / x), bits(std::sqrt(x)), bits(1 / std::sqrt(x))});
    }
  }
  expect_same_bits(run<uint32_t>(session, kernel, {in.size()}, expected.size(), session.buffer_of(in)), expected,
                   "native_ and half_");
}

CASE("kernels/default-sizes-do-not-depend-on-the-host", kReference,
     "The default local size and the sub-group size are the same with one CPU and with several.") {
  const auto measure = [](const Session& session) {
    const Kernel kernel = session.kernel(R"(
      kernel void k(global int* out) {
        if (get_global_id(0) != 0) return;
        out[0] = get_local_size(0);
      #ifdef __opencl_c_subgroups
        out[1] = get_max_sub_group_size();
      #endif
      })",
                                         session.has_version(3, 0) ? "-cl-std=CL3.0" : "");
    std::string sizes;
    for (const size_t global : {7, 64, 1000, 4096, 100'000}) {
      const std::vector<int> out = run(session, kernel, {global}, 2);
      sizes += fmt::format(" {}/{}", out[0], out[1]);
    }
    return sizes;
  };
  const std::string one = with_threads("1", measure);
  const std::string five = with_threads("5", measure);
  expect(one == five, "local and sub-group sizes are{} on one thread, but{} on five", one, five);
}

CASE("kernels/ignore-the-hosts-floating-point-mode", kReference,
     "Kernels round to nearest, keep denormals and never trap in any host mode, and leave that mode as it was.") {
  constexpr float kTiny = std::numeric_limits<float>::min();
  const std::vector<float> in{1, 0x1p-30F, kTiny, 0, 3e38F};
  const std::vector<uint32_t> row{bits(1), bits(kTiny / 4), bits(kTiny / 2), bits(INFINITY), bits(INFINITY),
                                  1,       bits(1),         bits(16777216)};

  // Set before the first context, so that the driver's threads inherit it.
  constexpr unsigned kDenormalsAreZero = 0x40;
  std::fesetround(FE_UPWARD);
  feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
  _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | kDenormalsAreZero);
  const auto mode = [] { return _mm_getcsr() & ~_MM_EXCEPT_MASK; };
  const unsigned before = mode();

  const Session session;
  if ((session.device_info<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM) == 0) {
    skip("the device has no denormals");
  }
  const Kernel kernel = session.kernel(R"(
    kernel void k(global float8* out, global const float* in) {
      float quarter = in[2] * 0.25f;
      out[get_global_id(0)] = (float8)(in[0] + in[1], quarter, quarter + quarter, in[0] / in[3], in[4] * in[4],
                                       as_float(isnan(in[3] / in[3])), 1.0f + 0x1p-30f, (float)(16777216 + (int)in[0]));
    })");
  // A small launch may run on this thread, and a large one on all.
  for (const size_t items : {1, 8192}) {
    const std::vector<uint32_t> out = run<uint32_t>(session, kernel, {items}, 8 * items, session.buffer_of(in));
    expect_each(out, [&](size_t i) { return row[i % 8]; }, "the results' bits");
    expect_equal(mode(), before, "MXCSR after a launch");
  }
}

template <class T>
void expect_defined_division(const Session& session, const char* options) {
  const Kernel kernel = session.kernel(R"(
    kernel void k(global T* out, global const T* x, global const T* y) {
      size_t i = get_global_id(0);
      out[i] = x[i] / y[i];
      out[i + get_global_size(0)] = x[i] % y[i];
    })",
                                       options);
  constexpr T kLowest = std::numeric_limits<T>::min();
  const Memory x = session.buffer_of<T>({7, kLowest, kLowest, 9});
  const Memory y = session.buffer_of<T>({0, 0, static_cast<T>(-1), 2});
  const size_t items = std::string_view(options).ends_with('4') ? 1 : 4;
  const std::vector<T> expected{7, kLowest, kLowest, 4, 0, 0, 0, 1};
  expect_each(run<T>(session, kernel, {items}, 8, x, y), [&](size_t i) { return expected[i]; }, options);
}

CASE("kernels/integer-division-is-defined", kReference,
     "x / 0 is x, x % 0 is 0, and the most negative value divided by -1 is itself.") {
  const Session session;
  expect_defined_division<cl_int>(session, "-DT=int");
  expect_defined_division<cl_uint>(session, "-DT=uint");
  expect_defined_division<cl_long>(session, "-DT=long4");
  expect_defined_division<cl_char>(session, "-DT=char4");
  const Kernel constant = session.kernel(R"(
    kernel void k(global int* out, int x) {
      out[0] = x / 0;
      out[1] = x % 0 + 7;
      out[2] = 7 / 0;
      out[3] = (INT_MIN / -1 == INT_MIN) * 7;
    })");
  expect_all(run(session, constant, {1}, 4, 7), 7, "divisions by constants");
}

CASE("kernels/integer-division-by-zero-raises-nothing", required::kArithmetic,
     "An integer division by zero causes no exception, and the rest of the kernel runs.") {
  const Session session;
  const Kernel kernel = session.kernel("kernel void k(global int* out, int x, int y) { out[0] = x / y; out[1] = 1; }");
  expect_equal(run(session, kernel, {1}, 2, 7, 0)[1], 1, "the value written after the division");
}

}  // namespace
}  // namespace refcl::conformance
