// Results that other compilers leave to the processor or the optimizer.
#include <gmock/gmock.h>

#include <climits>
#include <cmath>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

using ::testing::ElementsAre;

TEST(Division, NeverTraps) {
  const Program program(R"(
    kernel void scalars(global int* a, global int* b) {
      const int i = get_global_id(0), quotient = a[i] / b[i];
      b[i] = a[i] % b[i];
      a[i] = quotient;
    }
    kernel void vectors(global int4* a, global int4* b) {
      const int4 quotient = *a / *b;
      *b = *a % *b;
      *a = quotient;
    })");
  for (const auto& [kernel, items] : {std::pair{"scalars", 4U}, {"vectors", 1U}}) {
    std::vector<int> a = {7, INT_MIN, INT_MIN, -7};
    std::vector<int> b = {0, -1, 0, 2};
    program.run(kernel, {{items}}, a, b);
    EXPECT_THAT(a, ElementsAre(7, INT_MIN, INT_MIN, -3));
    EXPECT_THAT(b, ElementsAre(0, 0, 0, -1));
  }
}

TEST(Division, ByAZeroThatTheOptimizerSeesIsTheSame) {
  std::vector<cl_ulong> out = {9, 9, 9};
  Program("kernel void k(global ulong* out) { ulong zero = 0; out[0] /= zero; out[1] %= zero; out[2] = 1; }")
      .run("k", {{1}}, out);
  EXPECT_THAT(out, ElementsAre(9, 0, 1));
}

TEST(Conversion, ToAnIntegerSaturates) {
  const std::vector<float> in = {3e9F, -3e9F, NAN, -2.5F};
  std::vector<cl_long> out(8);
  Program(R"(
    kernel void k(global long2* out, global const float* in) {
      const float x = in[get_global_id(0)];
      out[get_global_id(0)] = (long2)((int)x, (uchar)x);
    })")
      .run("k", {{4}}, out, in);
  EXPECT_THAT(out, ElementsAre(INT_MAX, 255, INT_MIN, 0, 0, 0, -2, 0));
}

TEST(Contraction, HappensWithinAnExpressionAndNowhereElse) {
  for (const char* options : {"", "-cl-fast-relaxed-math", "-cl-opt-disable"}) {
    std::vector<float> data = {1 + 0x1p-12F, -1 - 0x1p-11F};
    Program(R"(
      kernel void k(global float* data) {
        const float a = data[0], b = data[1], product = a * a;
        data[0] = a * a + b;
        data[1] = product + b;
      })",
            options)
        .run("k", {{1}}, data);
    EXPECT_THAT(data, ElementsAre(0x1p-24F, 0)) << options;
  }
}

TEST(Half, IsRoundedOnceInEachOperation) {
  const std::vector<double> in = {1 + 0x1p-11 + 0x1p-40, 1.5, 683, 0x1p-24, 2048, 1};
  std::vector<double> out(4);
  Program(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global double* out, global const double* in) {
      out[0] = (half)in[0];
      out[1] = convert_half4(vload4(0, in))[(int)out[1]];
      out[2] = (half)in[1] * (half)in[2] + (half)in[3];
      out[3] = (half)in[4] + (half)in[5] + (half)in[5];
    })")
      .run("k", {{1}}, out, in);
  EXPECT_THAT(out, ElementsAre(1 + 0x1p-10, 1 + 0x1p-10, 1025, 2048));
}

TEST(Trap, EndsOnlyTheWorkItem) {
  std::vector<int> out(3);
  Program(R"(
    kernel void k(global int* out) {
      out[get_global_id(0)] = 1;
      if (get_global_id(0) == 0) __builtin_trap();
      if (get_global_id(0) == 1) __builtin_unreachable();
      out[get_global_id(0)] = 2;
    })")
      .run("k", {{3}, {3}}, out);
  EXPECT_THAT(out, ElementsAre(1, 1, 2));
}

TEST(LongDouble, IsComputedAsDouble) {
  std::vector<double> out = {3, 0};
  Program("kernel void k(global double* out) { out[0] *= 0.1L; out[1] = sizeof 0.1L; }").run("k", {{1}}, out);
  EXPECT_THAT(out, ElementsAre(3 * 0.1, 8));
}

TEST(ClangsIntegerPower, TakesAnExponentThatIsNotConstant) {
  std::vector<float> out = {2, 5};
  Program("kernel void k(global float* out) { out[0] = __builtin_powif(out[0], out[1]); }").run("k", {{1}}, out);
  EXPECT_EQ(out[0], 32);
}

TEST(VectorLiterals, JoinAConstantAndSwizzlesOfAResult) {
  const Program program(R"(
    kernel void k(global int4* out, global const int* in) {
      out[0] = (int4)((int3)(1), vload4(0, in).z);
      out[1] = (int4)((int2)(2), vload4(0, in).wx);
      out[2] = (int4)((int3)((int2)(3), vload3(0, in).z), 4);
    })");
  std::vector<int> out(12);
  program.run("k", {{1}}, out, std::vector{10, 11, 12, 13});
  EXPECT_EQ(out, (std::vector{1, 1, 1, 12, 2, 2, 13, 10, 3, 3, 12, 4}));
}

}  // namespace
}  // namespace refcl::test
