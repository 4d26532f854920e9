// Barriers in the kinds of control flow that CPU drivers are known to miscompile.
#include <gmock/gmock.h>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

// Runs statements in one group, with `id`, `size`, `local int shared[]` and `out` at hand.
std::vector<int> run_group(size_t size, const std::string& body, const std::string& functions = "") {
  std::vector<int> out(size, -1);
  Program("#define WAIT barrier(CLK_LOCAL_MEM_FENCE)\n" + functions + R"(
    kernel void k(global int* out, local int* shared) {
      const int id = get_local_id(0), size = get_local_size(0);)" +
          body + "}")
      .run("k", {{size}, {size}}, out, LocalBytes{size * sizeof(int)});
  return out;
}

TEST(Barrier, OrdersAReductionLoop) {
  EXPECT_THAT(run_group(256, R"(
    shared[id] = id;
    for (int step = size / 2; step > 0; step /= 2) {
      WAIT;
      if (id < step) shared[id] += shared[id + step];
    }
    WAIT;
    out[id] = shared[0];)"),
              Each(255 * 128));
}

TEST(Barrier, GuardedInALoopWithPerItemTripCountsKeepsTheResult) {
  EXPECT_THAT(run_group(4, R"(
    int sum = 0;
    for (int i = 0; i <= id; ++i) {
      if (i == 0) shared[id] = 10 * id;
      if (i == id) WAIT;
      sum += i;
    }
    out[id] = sum + shared[3 - id];)"),
              ElementsAre(30, 21, 13, 6));
}

TEST(Barrier, SurroundsCompareAndSwapLoops) {
  EXPECT_THAT(run_group(64, R"(
    for (int round = 0; round < 3; ++round) {
      WAIT;
      int seen;
      do seen = shared[0]; while (atomic_cmpxchg(shared, seen, seen + id) != seen);
      WAIT;
    }
    out[id] = shared[0];)"),
              Each(3 * 63 * 32));
}

TEST(Barrier, LeavesOutWorkItemsThatReturned) {
  EXPECT_THAT(run_group(6, R"(
    shared[id] = id;
    if (id == 0 || id == 3) return;
    WAIT;
    out[id] = shared[5 - id];
    if (id == 5) return;
    WAIT;
    out[id] += 10;)"),
              ElementsAre(-1, 14, 13, -1, 11, 0));
}

TEST(Barrier, DoesNotHangWhenWorkItemsWaitAtDifferentOnes) {
  EXPECT_THAT(run_group(4, R"(
    if (id == 2) {
      WAIT;
      WAIT;
      atomic_xchg(shared, 7);
    } else {
      while (atomic_or(shared, 0) == 0) WAIT;
    }
    out[id] = atomic_or(shared, 0);)"),
              Each(7));
}

TEST(Barrier, WorksInAFunctionThatAsksNotToBeInlined) {
  EXPECT_THAT(run_group(4, "out[id] = rotate_left(shared, rotate_left(shared, id));", R"(
    __attribute__((noinline)) int rotate_left(local int* restrict shared, int value) {
      shared[get_local_id(0)] = value;
      WAIT;
      value = shared[(get_local_id(0) + 1) % get_local_size(0)];
      WAIT;
      return value;
    })"),
              ElementsAre(2, 3, 0, 1));
}

TEST(Barrier, ShowsWritesThroughARestrictPointer) {
  EXPECT_THAT(run_group(4, "out[id] = last_word(shared);", R"(
    int last_word(local int* restrict word) {
      if (get_local_id(0) == 0) *word = 1;
      WAIT;
      const int first = *word;
      WAIT;
      if (get_local_id(0) == 3) *word = 20;
      WAIT;
      return first + *word;
    })"),
              Each(21));
}

TEST(Barrier, KeepsLargePrivateStateOffTheStack) {
  EXPECT_THAT(run_group(1024, R"(
    int state[4096];
    for (int i = 0; i < 4096; ++i) state[i] = i + id;
    shared[id] = id;
    WAIT;
    out[id] = state[4095 - shared[id]];)"),
              Each(4095));
}

TEST(Barrier, KeepsAVariableThatIsReachedOnlyThroughMemory) {
  EXPECT_THAT(run_group(4, R"(
    int a = id, b = 10 * id;
    int* choices[2] = {&a, &b};
    WAIT;
    out[id] = *choices[id % 2];)"),
              ElementsAre(0, 10, 2, 30));
}

TEST(Barrier, KeepsValuesOfEveryShape) {
  EXPECT_THAT(run_group(3, R"(
    const int base = out[id] + 1 + id;
    const double16 wide = (double16)(base);
    const char3 narrow = (char3)(base);
    const bool odd = base % 2;
    WAIT;
    out[id] = wide[base + 13] + narrow[base] * 10 + odd * 100;)"),
              ElementsAre(0, 111, 22));
}

// So many that the regions share one function.
TEST(Barrier, CanBeSkippedHundredsOfTimesInARow) {
  std::string body = "const int every = out[0] + 4; int value = id;";
  for (int step = 0; step < 200; ++step) {
    body += "if (" + std::to_string(step) +
            " % every == 0) { shared[id] = value; WAIT; value = shared[(id + 1) % 4]; WAIT; }";
  }
  EXPECT_THAT(run_group(4, body + "WAIT; out[id] = value;"), ElementsAre(3, 0, 1, 2));  // 67 rotations
}

TEST(SubGroupBarrier, LetsEachSubGroupPassItsOwnNumber) {
  EXPECT_THAT(run_group(100, R"(
    const int lane = get_sub_group_local_id(), lanes = get_sub_group_size();
    int value = lane;
    for (int round = 0; round < 3 * get_sub_group_id(); ++round) {
      shared[id] = value;
      sub_group_barrier(CLK_LOCAL_MEM_FENCE);
      value = shared[id - lane + (lane + 1) % lanes];
      sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    }
    shared[id] = value == (lane + 3 * get_sub_group_id()) % lanes ? 1000 : 0;
    WAIT;
    out[id] = shared[size - 1 - id];)"),
              Each(1000));
}

}  // namespace
}  // namespace refcl::test
