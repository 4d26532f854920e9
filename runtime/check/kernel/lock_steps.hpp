// Which work-items of one sub-group have passed a step of lock step together, and when.
#pragma once

#include <algorithm>
#include <bitset>
#include <vector>

#include "compiler/abi/sub_group_slots.hpp"
#include "runtime/check/kernel/access_record.hpp"

namespace refcl::check::kernel {

class LockSteps {
 public:
  using Lanes = std::bitset<abi::kLargestSubGroup>;

  // Beyond a limit, the two oldest steps count as one. That can make a warning of an error.
  void add(const Lanes& lanes, Record time) {
    constexpr std::size_t kMostSteps = 256;
    std::erase_if(steps_, [&](const Step& step) { return (step.lanes & ~lanes).none(); });
    steps_.push_back({lanes, time});
    if (steps_.size() <= kMostSteps) return;
    steps_[1].lanes |= steps_[0].lanes;
    steps_.erase(steps_.begin());
  }

  bool have_met_since(Record access, Item lane, Item other) const {
    return std::ranges::any_of(
        steps_, [&](const Step& step) { return access < step.time && step.lanes[lane] && step.lanes[other]; });
  }

 private:
  struct Step {
    Lanes lanes;
    Record time;  // as RecordFormat::start_of
  };

  std::vector<Step> steps_;  // the oldest first
};

}  // namespace refcl::check::kernel
