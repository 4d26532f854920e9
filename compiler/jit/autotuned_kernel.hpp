// Two variants of a kernel's code behind one interface, which times both on real work-groups and runs the faster.
// They give the same bits, so any work-group may go to either.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <mutex>

#include "compiler/executable.hpp"

namespace refcl::compiler::jit {

// The timings of one trial. It samples the two variants alternately and compares neighbouring samples, so that neither
// a change in the work nor one interruption decides.
class VariantTimer {
 public:
  int next_variant() const { return static_cast<int>((samples_ + 1) / 2 % 2); }  // 0 1 1 0 0 1 ...
  int faster() const { return score_ > 0 ? 1 : 0; }
  bool has_decided() const;
  void add_sample(double time, double items);

  // About how much sooner the faster variant alone would have done the work of the trial.
  double overhead() const;

 private:
  unsigned samples_ = 0;
  std::array<double, 2> times_per_item_ = {};  // in each variant's last sample
  std::array<double, 2> times_ = {};           // in all its samples
  std::array<double, 2> items_ = {};
  double score_ = 0;  // positive if variant 1 is faster
};

class AutotunedKernel final : public KernelCode {
 public:
  using Clock = std::chrono::steady_clock::time_point (*)();

  // Neither is instrumented. The first runs until a trial finds the second faster.
  AutotunedKernel(const KernelCode& first, const KernelCode& second, Clock now = std::chrono::steady_clock::now)
      : variants_{&first, &second}, now_(now) {}

  std::size_t scratch_size(const abi::Launch& launch) const noexcept override;
  void run(const abi::Launch& launch, const abi::GroupRange& range) const noexcept override;
  const abi::check::Tables* check_tables() const noexcept override { return nullptr; }

 private:
  // Takes the groups that it runs off the front of the range.
  void run_trial(const abi::Launch& launch, abi::GroupRange& range) const;
  std::int64_t nanoseconds_to_run(int variant, const abi::Launch& launch, const abi::GroupRange& range) const;

  const std::array<const KernelCode*, 2> variants_;
  const Clock now_;
  mutable std::atomic<int> faster_ = 0;
  mutable std::atomic<std::int64_t> nanoseconds_until_trial_ = 0;
  mutable std::mutex mutex_;  // guards the timer; a thread that finds it locked skips the trial
  mutable VariantTimer timer_;
};

}  // namespace refcl::compiler::jit
