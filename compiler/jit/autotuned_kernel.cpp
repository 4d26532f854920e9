// One thread at a time runs a trial on its own work-groups, while the others run the variant that was faster so far.
#include "compiler/jit/autotuned_kernel.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace refcl::compiler::jit {
namespace {

// A pair of samples scores the binary logarithm of the ratio of their times, up to a limit.
constexpr double kLargestScoreOfPair = 1.5;
constexpr double kDecisiveScore = 4;
constexpr unsigned kMostSamples = 48;
constexpr std::uint64_t kItemsInSample = 2048;

// Other work-groups or arguments may favour the other variant, so trials are repeated, often enough to cost about 0.5%
// of the run: the next starts when the faster variant has run for this many times the overhead of the last.
constexpr double kRunTimePerOverhead = 200;
// As a part of its time. Without a floor, a trial of two equally fast variants would be repeated at once.
constexpr double kLeastOverhead = 0.05;

}  // namespace

bool VariantTimer::has_decided() const { return std::abs(score_) >= kDecisiveScore || samples_ >= kMostSamples; }

void VariantTimer::add_sample(double time, double items) {
  const int variant = next_variant();
  times_per_item_[variant] = time / items;
  times_[variant] += time;
  items_[variant] += items;
  if (++samples_ % 2 != 0) return;
  score_ += std::clamp(std::log2(times_per_item_[0] / times_per_item_[1]), -kLargestScoreOfPair, kLargestScoreOfPair);
}

double VariantTimer::overhead() const {
  const double spent = times_[0] + times_[1];
  const double needed = (items_[0] + items_[1]) * times_[faster()] / items_[faster()];
  return std::max(spent - needed, kLeastOverhead * spent);
}

std::size_t AutotunedKernel::scratch_size(const abi::Launch& launch) const noexcept {
  return std::max(variants_[0]->scratch_size(launch), variants_[1]->scratch_size(launch));
}

void AutotunedKernel::run(const abi::Launch& launch, const abi::GroupRange& range) const noexcept {
  abi::GroupRange rest = range;
  if (nanoseconds_until_trial_ <= 0) {
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock && nanoseconds_until_trial_ <= 0)
      run_trial(launch, rest);
  }
  nanoseconds_until_trial_ -= nanoseconds_to_run(faster_, launch, rest);
}

std::int64_t AutotunedKernel::nanoseconds_to_run(int variant, const abi::Launch& launch,
                                                 const abi::GroupRange& range) const {
  const auto start = now_();
  variants_[variant]->run(launch, range);
  return std::chrono::nanoseconds(now_() - start).count();
}

void AutotunedKernel::run_trial(const abi::Launch& launch, abi::GroupRange& range) const {
  const std::uint64_t groups = launch.group_count[0] * launch.group_count[1] * launch.group_count[2];
  const std::uint64_t groups_in_sample =
      std::max<std::uint64_t>(1, std::min(kItemsInSample / launch.items_in_group(), groups / 32));
  while (range.first_group < range.end_group && !timer_.has_decided()) {
    abi::GroupRange sample = range;
    sample.end_group = range.first_group = std::min(range.first_group + groups_in_sample, range.end_group);
    const auto items = static_cast<double>((sample.end_group - sample.first_group) * launch.items_in_group());
    timer_.add_sample(static_cast<double>(nanoseconds_to_run(timer_.next_variant(), launch, sample) + 1), items);
  }
  faster_ = timer_.faster();
  if (!timer_.has_decided()) return;
  nanoseconds_until_trial_ = static_cast<std::int64_t>(kRunTimePerOverhead * timer_.overhead());
  timer_ = {};
}

}  // namespace refcl::compiler::jit
