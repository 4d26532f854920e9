#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <vector>

#include "runtime/exec/workers.hpp"

namespace refcl {
namespace {

class CountingLoop final : public Loop {
 public:
  explicit CountingLoop(std::size_t count) : visits(count) {}

  void run(std::uint64_t begin, std::uint64_t end) noexcept override {
    while (begin < end) ++visits[begin++];
  }

  std::vector<std::atomic<int>> visits;
};

TEST(PlainWorkers, ALoopVisitsEachIndexOnce) {
  static Workers* const workers = start_plain_workers(4);
  for (const std::size_t count : {0, 1, 2, 5, 1000}) {
    CountingLoop loop(count);
    workers->parallel_for(count, loop);
    for (const std::atomic<int>& visits : loop.visits) EXPECT_EQ(visits, 1);
  }
}

TEST(PlainWorkers, PiecesThatWaitForEachOtherGetAThreadEach) {
  struct Meeting final : Loop {
    void run(std::uint64_t /*begin*/, std::uint64_t /*end*/) noexcept override { all.arrive_and_wait(); }
    std::latch all{3};
  };
  static Workers* const workers = start_plain_workers(3);
  Meeting meeting;
  workers->parallel_for(3, meeting);
  EXPECT_TRUE(meeting.all.try_wait());
}

}  // namespace
}  // namespace refcl
