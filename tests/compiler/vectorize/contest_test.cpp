// The choice between two forms of a kernel's code.
#include "compiler/jit/contest.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <vector>

namespace refcl::compiler::jit {
namespace {

// `time` gets the side and the turn.
int winner(const std::function<double(int, int)>& time) {
  Referee referee;
  for (int turn = 0; !referee.has_decided(); ++turn) referee.note_turn(time(referee.next_side(), turn));
  return referee.leader();
}

TEST(Referee, TheFasterSideWinsByAnyMargin) {
  for (const double ratio : {1.05, 2.0, 100.0}) {
    EXPECT_EQ(winner([&](int side, int) { return side == 0 ? ratio : 1; }), 1);
    EXPECT_EQ(winner([&](int side, int) { return side == 1 ? ratio : 1; }), 0);
  }
}

TEST(Referee, NeitherAnInterruptionNorGrowingWorkDecides) {
  EXPECT_EQ(winner([](int side, int turn) { return turn == 0 ? 1e6 : 1 + 0.3 * side; }), 0);
  EXPECT_EQ(winner([](int side, int turn) { return (turn + 1) * (1.3 - 0.3 * side); }), 1);
}

class CountingCode final : public KernelCode {
 public:
  CountingCode(std::vector<int>& runs, std::size_t scratch) : runs_(runs), scratch_(scratch) {}
  std::size_t scratch_size(const abi::Launch&) const noexcept override { return scratch_; }
  const abi::check::Tables* check_tables() const noexcept override { return nullptr; }
  void run(const abi::Launch&, const abi::GroupRange& range) const noexcept override {
    for (std::uint64_t group = range.first_group; group < range.end_group; ++group, ++groups) ++runs_[group];
  }

  mutable std::uint64_t groups = 0;

 private:
  std::vector<int>& runs_;
  const std::size_t scratch_;
};

TEST(Contest, EachGroupRunsOnceAndBothSidesHaveRoom) {
  constexpr std::uint64_t kGroups = 1000;
  std::vector<int> runs(kGroups);
  const CountingCode first(runs, 100);
  const CountingCode second(runs, 300);
  const Contest contest(first, second);
  abi::Launch launch = {};
  launch.local_size = {256, 1, 1};
  launch.group_count = {kGroups, 1, 1};
  for (std::uint64_t begin = 0, size = 1; begin < kGroups; begin += size++) {
    contest.run(launch, {.first_group = begin, .end_group = std::min(begin + size, kGroups)});
  }
  EXPECT_EQ(runs, std::vector<int>(kGroups, 1));
  EXPECT_GT(first.groups, 0);
  EXPECT_GT(second.groups, 0);
  EXPECT_EQ(contest.scratch_size(launch), 300);
}

}  // namespace
}  // namespace refcl::compiler::jit
