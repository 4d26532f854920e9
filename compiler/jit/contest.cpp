// One thread at a time plays the match on its own groups, while the others run the leader.
#include "compiler/jit/contest.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace refcl::compiler::jit {
namespace {

// A pair of turns scores the binary logarithm of the ratio of their times, up to a limit.
constexpr double kBestScoreOfPair = 1.5;
constexpr double kWinningScore = 4;
constexpr unsigned kMostTurns = 48;
constexpr std::uint64_t kItemsInTurn = 2048;

// Other groups or arguments may favour the other side, so there is a new match when the leader has run for this many
// times what the last one lost. A match that was close, or was played on groups with little to do, is soon repeated.
constexpr double kRestBetweenMatches = 200;
constexpr double kLossOfCloseMatch = 0.05;

}  // namespace

bool Referee::has_decided() const { return std::abs(score_) >= kWinningScore || turns_ >= kMostTurns; }

void Referee::note_turn(double time, double items) {
  const int side = next_side();
  times_per_item_[side] = time / items;
  times_[side] += time;
  items_[side] += items;
  if (++turns_ % 2 != 0) return;
  score_ += std::clamp(std::log2(times_per_item_[0] / times_per_item_[1]), -kBestScoreOfPair, kBestScoreOfPair);
}

double Referee::time_lost() const {
  const double spent = times_[0] + times_[1];
  const double needed = (items_[0] + items_[1]) * times_[leader()] / items_[leader()];
  return std::max(spent - needed, kLossOfCloseMatch * spent);
}

std::size_t Contest::scratch_size(const abi::Launch& launch) const noexcept {
  return std::max(sides_[0]->scratch_size(launch), sides_[1]->scratch_size(launch));
}

void Contest::run(const abi::Launch& launch, const abi::GroupRange& range) const noexcept {
  abi::GroupRange rest = range;
  if (nanoseconds_until_match_ <= 0) {
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock && nanoseconds_until_match_ <= 0)
      play(launch, rest);
  }
  nanoseconds_until_match_ -= nanoseconds_to_run(leader_, launch, rest);
}

std::int64_t Contest::nanoseconds_to_run(int side, const abi::Launch& launch, const abi::GroupRange& range) const {
  const auto start = now_();
  sides_[side]->run(launch, range);
  return std::chrono::nanoseconds(now_() - start).count();
}

void Contest::play(const abi::Launch& launch, abi::GroupRange& range) const {
  const std::uint64_t groups = launch.group_count[0] * launch.group_count[1] * launch.group_count[2];
  const std::uint64_t groups_in_turn =
      std::max<std::uint64_t>(1, std::min(kItemsInTurn / launch.items_in_group(), groups / 32));
  while (range.first_group < range.end_group && !referee_.has_decided()) {
    abi::GroupRange turn = range;
    turn.end_group = range.first_group = std::min(range.first_group + groups_in_turn, range.end_group);
    const auto items = static_cast<double>((turn.end_group - turn.first_group) * launch.items_in_group());
    referee_.note_turn(static_cast<double>(nanoseconds_to_run(referee_.next_side(), launch, turn) + 1), items);
  }
  leader_ = referee_.leader();
  if (!referee_.has_decided()) return;
  nanoseconds_until_match_ = static_cast<std::int64_t>(kRestBetweenMatches * referee_.time_lost());
  referee_ = {};
}

}  // namespace refcl::compiler::jit
