// Two forms of a kernel's code as one, which times them against each other and runs the faster.
// They give the same bits, so any work-group may go to either.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <mutex>

#include "compiler/executable.hpp"

namespace refcl::compiler::jit {

// Keeps the score. The sides take turns, and neighbouring turns are compared, so that neither a change in the work nor
// one interruption decides.
class Referee {
 public:
  int next_side() const { return static_cast<int>((turns_ + 1) / 2 % 2); }  // 0 1 1 0 0 1 ...
  int leader() const { return score_ > 0 ? 1 : 0; }
  bool has_decided() const;
  void note_turn(double time, double items);

  // About how much sooner the leader alone would have done the work of the match.
  double time_lost() const;

 private:
  unsigned turns_ = 0;
  std::array<double, 2> times_per_item_ = {};  // in each side's last turn
  std::array<double, 2> times_ = {};           // in all its turns
  std::array<double, 2> items_ = {};
  double score_ = 0;
};

class Contest final : public KernelCode {
 public:
  using Clock = std::chrono::steady_clock::time_point (*)();

  // Neither is instrumented.
  Contest(const KernelCode& favourite, const KernelCode& challenger, Clock now = std::chrono::steady_clock::now)
      : sides_{&favourite, &challenger}, now_(now) {}

  std::size_t scratch_size(const abi::Launch& launch) const noexcept override;
  void run(const abi::Launch& launch, const abi::GroupRange& range) const noexcept override;
  const abi::check::Tables* check_tables() const noexcept override { return nullptr; }

 private:
  // Takes the groups that it runs off the front of the range.
  void play(const abi::Launch& launch, abi::GroupRange& range) const;
  std::int64_t nanoseconds_to_run(int side, const abi::Launch& launch, const abi::GroupRange& range) const;

  const std::array<const KernelCode*, 2> sides_;
  const Clock now_;
  mutable std::atomic<int> leader_ = 0;
  mutable std::atomic<std::int64_t> nanoseconds_until_match_ = 0;
  mutable std::mutex mutex_;  // for the referee; nobody waits for it
  mutable Referee referee_;
};

}  // namespace refcl::compiler::jit
