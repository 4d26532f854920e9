#include "runtime/exec/worker_threads.hpp"

#include <gtest/gtest.h>
#include <sched.h>

#include <array>
#include <thread>

#include "runtime/exec/thread.hpp"
#include "support/immortal.hpp"

namespace refcl {
namespace {

constexpr int kSize = 9;

// Each thread stays at work for as long as any is needed.
struct Site {
  Site() { threads.start(); }

  void await(int count) const {
    for (int rank = 0; rank < count; ++rank) {
      while (!is_at_work[rank]) std::this_thread::yield();
    }
  }

  void need(int count) {
    is_open = true;
    threads.need_more(count);
    await(count);
    threads.need_fewer(count);
    is_open = false;
    is_open.notify_all();
    for (const std::atomic<bool>& flag : is_at_work) {
      while (flag) std::this_thread::yield();
    }
  }

  std::atomic<bool> is_open = false;
  std::array<std::atomic<bool>, kSize> is_at_work = {};
  std::array<std::atomic<bool>, kSize> has_worked = {};
  WorkerThreads threads{kSize, start_thread, [this](int rank) {
                          has_worked[rank] = is_at_work[rank] = true;
                          is_open.wait(true);
                          is_at_work[rank] = false;
                        }};
};

TEST(WorkerThreads, AsManyThreadsComeAsAreNeededAndNoMore) {
  static Immortal<Site> site;
  for (int count = 1; count <= kSize; ++count) {
    for (int round = 0; round < 5; ++round) site->need(count);
    for (int rank = 0; rank < kSize; ++rank) EXPECT_EQ(site->has_worked[rank], rank < count) << rank;
  }
}

TEST(WorkerThreads, ChangingTheCpuKeepsTheAffinity) {
  cpu_set_t before;
  cpu_set_t after;
  ASSERT_EQ(sched_getaffinity(0, sizeof before, &before), 0);
  change_cpu(2);
  ASSERT_EQ(sched_getaffinity(0, sizeof after, &after), 0);
  EXPECT_TRUE(CPU_EQUAL(&before, &after));
}

}  // namespace
}  // namespace refcl
