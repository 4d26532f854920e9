// The independent forward progress of cl_khr_subgroups: a sub-group may wait for another of its work-group.
#include <gtest/gtest.h>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

// The sub-groups take turns from the last to the first, which is the opposite of the order in which they start.
void expect_turns(const std::string& wait) {
  std::vector<cl_uint> out(64);
  Program(R"(
    void wait_for(volatile local uint* turn, uint mine) { )" +
          wait + R"( }
    __attribute__((intel_reqd_sub_group_size(16))) kernel void k(global uint* out) {
      local uint turn, total;
      if (get_local_id(0) == 0) turn = total = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      uint before = 0;
      if (get_sub_group_local_id() == 5) {
        wait_for(&turn, get_num_sub_groups() - 1 - get_sub_group_id());
        before = atomic_add(&total, 10);
        atomic_inc(&turn);
      }
      out[get_global_id(0)] = sub_group_broadcast(before, 5);
    })")
      .run("k", {{64}, {64}}, out);
  for (std::size_t item = 0; item < out.size(); ++item) ASSERT_EQ(out[item], 30 - item / 16 * 10) << item;
}

TEST(ForwardProgress, ASubGroupMaySpinOnAnAtomic) {
  expect_turns("while (atomic_load((volatile local atomic_uint*)turn) != mine) {}");
  expect_turns("while (atomic_cmpxchg(turn, mine, mine) != mine) {}");
}

TEST(ForwardProgress, ASubGroupMaySpinOnAVolatileVariable) { expect_turns("while (*turn != mine) {}"); }

}  // namespace
}  // namespace refcl::test
