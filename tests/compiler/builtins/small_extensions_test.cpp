// cl_ext_float_atomics, cl_khr_integer_dot_product and cl_khr_kernel_clock.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/compiler/builtins/scalar_type.hpp"
#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

using testing::ElementsAre;

TEST(FloatAtomics, CombineTheOperandsOfAllWorkItemsAndIgnoreANanInAnExtreme) {
  for (const ScalarType& type : kFloatTypes) {
    Bytes totals = type.encode({0, 0, 500, -500, 0});
    Program(fmt::format(R"(
      kernel void k(global atomic_{0}* totals) {{
        local atomic_{0} own;
        const {0} x = get_global_id(0) == 9 ? NAN : ({0})get_global_id(0) - 20;
        if (get_local_id(0) == 0) atomic_store(&own, 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_fetch_add(&totals[0], ({0})0.5f);
        atomic_fetch_sub_explicit(&totals[1], ({0})2, memory_order_relaxed);
        atomic_fetch_min(&totals[2], x);
        atomic_fetch_max((atomic_{0}*)&totals[3], x);
        atomic_fetch_add_explicit(&own, ({0})3, memory_order_relaxed, memory_scope_work_group);
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_exchange(&totals[4], atomic_load(&own));
      }})",
                        type.name))
        .run("k", {{256}, {32}}, totals);
    EXPECT_THAT(type.decode(totals), ElementsAre(128, -512, -20, 235, 96)) << type.name;
  }
}

TEST(IntegerDotProduct, TakesEachOperandsSignAndSaturatesOnlyTheAccumulation) {
  std::vector<cl_int> out(7);
  Program(R"(
    kernel void k(global int* out, uint a, uint b) {
      out[0] = dot_4x8packed_uu_uint(a, b);
      out[1] = dot_4x8packed_ss_int(a, b);
      out[2] = dot_4x8packed_us_int(a, b);
      out[3] = dot(as_char4(a), as_uchar4(b));
      out[4] = dot_acc_sat(as_uchar4(a), as_uchar4(b), UINT_MAX - 5);
      out[5] = dot_acc_sat_4x8packed_su_int(a, b, INT_MIN + 5);
      out[6] = dot_acc_sat_4x8packed_ss_int(a, b, 10);
    })",
          "-cl-std=CL1.2")
      .run("k", {{1}}, out, cl_uint{0xff020000}, cl_uint{0x80030000});
  EXPECT_THAT(out, ElementsAre(255 * 128 + 6, 128 + 6, -255 * 128 + 6, -128 + 6, -1, CL_INT_MIN, 144));
}

TEST(KernelClock, AdvancesWhileAWorkItemRuns) {
  std::vector<cl_ulong> times(3);
  Program(R"(
    kernel void k(volatile global ulong* times) {
      times[0] = clock_read_device();
      for (int i = 0; i < 10000; ++i) times[1] = clock_read_sub_group();
      const uint2 halves = clock_read_hilo_work_group();
      times[2] = upsample(halves.hi, halves.lo);
    })")
      .run("k", {{1}}, times);
  EXPECT_LT(times[0], times[1]);
  EXPECT_LE(times[1], times[2]);
}

}  // namespace
}  // namespace refcl::test
