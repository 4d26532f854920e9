// One thread at a time plays the match on its own groups, while the others run the leader.
#include "compiler/jit/contest.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

namespace refcl::compiler::jit {
namespace {

// A pair of turns scores the binary logarithm of the ratio of their times, up to a limit.
constexpr double kBestScoreOfPair = 1.5;
constexpr double kWinningScore = 4;
constexpr unsigned kMostTurns = 48;
constexpr std::uint64_t kItemsInTurn = 2048;

// Other arguments may favour the other side, so there is a new match after this many times the work of the last.
constexpr std::int64_t kRestBetweenMatches = 200;

std::uint64_t group_size(const abi::Launch& launch) {
  return launch.local_size[0] * launch.local_size[1] * launch.local_size[2];
}

}  // namespace

bool Referee::has_decided() const { return std::abs(score_) >= kWinningScore || turns_ >= kMostTurns; }

void Referee::note_turn(double time_per_item) {
  times_[next_side()] = time_per_item;
  if (++turns_ % 2 == 0) score_ += std::clamp(std::log2(times_[0] / times_[1]), -kBestScoreOfPair, kBestScoreOfPair);
}

std::size_t Contest::scratch_size(const abi::Launch& launch) const noexcept {
  return std::max(sides_[0]->scratch_size(launch), sides_[1]->scratch_size(launch));
}

void Contest::run(const abi::Launch& launch, const abi::GroupRange& range) const noexcept {
  abi::GroupRange rest = range;
  if (items_until_match_ <= 0) {
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock && items_until_match_ <= 0) play(launch, rest);
  }
  items_until_match_ -= static_cast<std::int64_t>((rest.end_group - rest.first_group) * group_size(launch));
  sides_[leader_]->run(launch, rest);
}

void Contest::play(const abi::Launch& launch, abi::GroupRange& range) const {
  const std::uint64_t groups = launch.group_count[0] * launch.group_count[1] * launch.group_count[2];
  const std::uint64_t groups_in_turn =
      std::max<std::uint64_t>(1, std::min(kItemsInTurn / group_size(launch), groups / 32));
  while (range.first_group < range.end_group && !referee_.has_decided()) {
    abi::GroupRange turn = range;
    turn.end_group = range.first_group = std::min(range.first_group + groups_in_turn, range.end_group);
    const auto items = static_cast<std::int64_t>((turn.end_group - turn.first_group) * group_size(launch));
    const auto start = std::chrono::steady_clock::now();
    sides_[referee_.next_side()]->run(launch, turn);
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    referee_.note_turn((time.count() + 1) / static_cast<double>(items));
    items_played_ += items;
  }
  leader_ = referee_.leader();
  if (!referee_.has_decided()) return;
  referee_ = {};
  items_until_match_ = kRestBetweenMatches * std::exchange(items_played_, 0);
}

}  // namespace refcl::compiler::jit
