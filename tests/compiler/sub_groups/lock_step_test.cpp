// Warp-synchronous code, on a device whose sub-groups of 32 run in lock step (lock_step.json).
#include <gmock/gmock.h>

#include <functional>
#include <numeric>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

constexpr int kItems = 128;

// The statements start with each work-item's id `i` in `data[i]` and in `shared[i]`, and leave its result in `data[i]`.
void expect_results(const std::string& statements, const std::function<int(int i)>& expected,
                    const std::string& functions = "") {
  const Program program(functions + R"(
    kernel void k(global int* data) {
      local int shared[128];
      const int i = get_local_linear_id(), lane = i % 32, first = i - lane;
      shared[i] = data[i];
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    )" + statements + "}");
  for (const Range& range : {Range{{kItems}, {kItems}}, Range{{8, 16}, {8, 16}}}) {
    std::vector<cl_int> data(kItems);
    std::iota(data.begin(), data.end(), 0);
    program.run("k", range, data);
    for (int i = 0; i < kItems; ++i)
      ASSERT_EQ(data[i], expected(i)) << i << " in " << range.local.size() << " dimensions";
  }
}

int first_of(int i) { return i / 32 * 32; }

TEST(LockStep, TheLastWarpOfAReductionNeedsNoBarrier) {
  const auto total = [](int) { return kItems * (kItems - 1) / 2; };
  const std::string before = "if (i < 64) shared[i] += shared[i + 64]; barrier(CLK_LOCAL_MEM_FENCE);";
  const std::string after = "barrier(CLK_LOCAL_MEM_FENCE); data[i] = shared[0];";
  expect_results(before + "if (i < 32) finish(shared, i);" + after, total, R"(
    void finish(volatile local int* s, int i) {
      s[i] += s[i + 32]; s[i] += s[i + 16]; s[i] += s[i + 8]; s[i] += s[i + 4]; s[i] += s[i + 2]; s[i] += s[i + 1];
    })");
  expect_results(before + "for (int d = 32; d > 0; d /= 2) if (i < d) shared[i] += shared[i + d];" + after, total);
}

TEST(LockStep, AScanReadsBeforeItWrites) {
  expect_results("for (int d = 1; d < 32; d *= 2) if (lane >= d) shared[i] += shared[i - d]; data[i] = shared[i];",
                 [](int i) { return (first_of(i) + i) * (i % 32 + 1) / 2; });
}

TEST(LockStep, HoldsInGlobalMemoryToo) {
  expect_results("data[i] = data[first + (lane + 31) % 32];", [](int i) { return first_of(i) + (i + 31) % 32; });
}

TEST(LockStep, AllReadACounterBeforeAnyWritesIt) {
  expect_results("shared[first] += 1; data[i] = shared[first];", [](int i) { return first_of(i) + 1; });
}

TEST(LockStep, WorkItemsMeetAgainAfterABranchOrALoop) {
  expect_results("if (lane == 31) shared[first] = -1; data[i] = shared[first];", [](int) { return -1; });
  expect_results("for (int k = 0; k < lane; ++k) shared[i] += 2; data[i] = shared[first + 31 - lane];",
                 [](int i) { return first_of(i) + 3 * (31 - i % 32); });
}

TEST(LockStep, SuccessiveBranchesAreNotTheSidesOfOne) {
  const auto all_but = [](int lane) { return [=](int i) { return i % 32 == lane ? i : -1; }; };
  expect_results("if (lane == 0) shared[first] = -1; if (lane != 0) data[i] = shared[first];", all_but(0));
  expect_results("if (lane != 31) data[i] = shared[first] - first - 1; if (lane == 31) shared[first] = 7;",
                 all_but(31));
  expect_results("lead(shared + first, lane); if (lane != 0) data[i] = shared[first];", all_but(0),
                 "void lead(local int* word, int lane) { if (lane == 0) *word = -1; }");
}

TEST(LockStep, AccessesBeforeABreakStayInTheirIteration) {
  expect_results("for (int k = 0;; ++k) if (k == data[i] % 32) { shared[first] += 1; break; } data[i] = shared[first];",
                 [](int i) { return first_of(i) + 32; });
}

TEST(LockStep, AStructureIsReadBeforeItIsWritten) {
  expect_results(
      "local Pair* pairs = (local Pair*)(shared + first); if (lane < 15) pairs[lane + 1] = pairs[lane]; data[i] = "
      "shared[i];",
      [](int i) { return i % 32 < 2 ? i : i - 2; }, "typedef struct { int key, value; } Pair;");
}

TEST(LockStep, DifferentAtomicFunctionsKeepTheirOrder) {
  for (const std::string clear : {"atomic_xchg", "atomic_and"}) {
    expect_results(
        "if (lane == 31) " + clear + "(&shared[first], 0); atomic_inc(&shared[first]); data[i] = shared[first];",
        [](int) { return 32; });
  }
}

TEST(LockStep, OneWarpMayWaitForAnother) {
  expect_results("volatile local int* flag = shared; if (i < 32) { while (*flag == 0); } else if (i == 32) *flag = 1;",
                 [](int i) { return i; });
}

TEST(LockStep, ALaterWriteWins) {
  expect_results("shared[i] = 0; if (lane == 0) shared[i + 9] = 7; barrier(CLK_LOCAL_MEM_FENCE); data[i] = shared[i];",
                 [](int i) { return i % 32 == 9 ? 7 : 0; });
}

TEST(LockStep, AtomicsComeBeforeTheReadsThatFollow) {
  expect_results("atomic_add(&shared[first], 2); data[i] = shared[first];", [](int i) { return first_of(i) + 64; });
}

TEST(LockStep, HoldsInAKernelThatNeverAsksForItsGroup) {
  std::vector<cl_int> data(8192);
  std::iota(data.begin(), data.end(), 0);
  Program("kernel void k(global int* data) { const int i = get_global_id(0); data[i] = data[i ^ 31]; }")
      .run("k", {{data.size()}, {32}}, data);
  for (std::size_t i = 0; i < data.size(); ++i) ASSERT_EQ(data[i], static_cast<cl_int>(i ^ 31));
}

}  // namespace
}  // namespace refcl::test
