// Runs a work-group in rounds. In each, the work-items that may go on each pass exactly one region.
//
// Those at a sub-group barrier go first. When none is left there, all the others wait at a work-group barrier or have
// returned, and the waiting ones go on. So no barrier opens before all who can still come have arrived. Nobody waits
// for a work-item that has returned or is at a different barrier, so no misuse of barriers can hang the group.
//
// Where sub-group barriers are calls (abi/sub_group_slots.hpp), each has a position in the program. Of each sub-group,
// only the work-items at the earliest position go on, and they are the call's active ones.
#include "compiler/jit/group_scheduler.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "compiler/abi/permutation.hpp"
#include "compiler/jit/sub_group_calls.hpp"

namespace refcl::compiler::jit {
namespace {

std::uint32_t pass_region(const GroupScheduler& state, const abi::Span& span) {
  return state.regions[span.region](&state.group, state.arguments, state.uniforms, state.saved, &span);
}

void end_round(const GroupScheduler& state) {
  // The size is in whole cache lines, and usually one, for which a call would be slow.
  for (std::uint64_t at = 0; at < state.layout.uniforms_size; at += 64)
    std::memcpy(state.uniforms + at, state.saved + at, 64);
}

std::array<std::uint64_t, 3> local_id(const refcl_group& group, std::uint64_t linear_id) {
  const std::uint64_t row = linear_id / group.local_size[0];
  return {linear_id % group.local_size[0], row % group.local_size[1], row / group.local_size[1]};
}

// Neighbours that wait for the same region go through it together, if its number is at least `lowest`.
void run_round(const GroupScheduler& state, std::span<std::uint32_t> next_regions, std::uint32_t lowest) {
  for (std::size_t first = 0, end = 0; first < next_regions.size(); first = end) {
    const std::uint32_t region = next_regions[first];
    while (end < next_regions.size() && next_regions[end] == region) ++end;
    if (region < lowest) continue;
    const std::uint32_t next = pass_region(state, {first, end, local_id(state.group, first), region});
    if (next != abi::kDiverged) std::ranges::fill(next_regions.subspan(first, end - first), next);
  }
}

// Like `run_round`, but one work-item at a time, in the order that the seed picks.
void run_permuted_round(const GroupScheduler& state, std::span<std::uint32_t> next_regions, std::uint32_t lowest) {
  const abi::Permutation order(next_regions.size(), state.order_seed);
  for (std::size_t turn = 0; turn < next_regions.size(); ++turn) {
    const std::uint64_t item = order[turn];
    const std::uint32_t region = next_regions[item];
    if (region >= lowest)
      next_regions[item] = pass_region(state, {item, item + 1, local_id(state.group, item), region});
  }
}

template <class T>
T* slots(const refcl_group& group, std::uint64_t offset) {
  return reinterpret_cast<T*>(group.exchange_slots + offset * group.capacity);
}

// The rounds in which work-items wait at sub-group calls.
class SubGroupRounds {
 public:
  SubGroupRounds(const GroupScheduler& state, std::span<std::uint32_t> next_regions)
      : state_(state), next_regions_(next_regions), size_(state.layout.sub_group_size) {}

  // Until none waits at one.
  void run() {
    std::size_t first = 0;
    std::size_t end = (next_regions_.size() + size_ - 1) / size_;
    while (first < end) {
      const std::size_t start = std::exchange(first, end);
      const std::size_t count = std::exchange(end, 0) - start;
      const abi::Permutation order(count, state_.order_seed);
      for (std::size_t turn = 0; turn < count; ++turn) {
        const std::size_t sub_group = start + (state_.order_seed != 0 ? order[turn] : turn);
        if (!advance(sub_group * size_)) continue;
        first = std::min(first, sub_group);
        end = std::max(end, sub_group + 1);
      }
      flush();
      end_round(state_);
    }
  }

 private:
  // Returns false if none of the sub-group that starts there waits at a call.
  bool advance(std::size_t first) {
    const std::size_t size = std::min(size_, next_regions_.size() - first);
    const std::uint32_t* positions = slots<std::uint32_t>(state_.group, abi::kPositionSlots) + first;
    std::uint16_t lanes[abi::kLargestSubGroup];
    std::size_t count = 0;
    std::uint32_t earliest = UINT32_MAX;
    for (std::size_t lane = 0; lane < size; ++lane) {
      if (next_regions_[first + lane] < state_.layout.first_sub_group_region || positions[lane] > earliest) continue;
      if (positions[lane] < earliest) count = 0;
      earliest = positions[lane];
      lanes[count++] = static_cast<std::uint16_t>(lane);
    }
    if (count == 0) return false;
    const abi::SubGroupOperation operation(slots<std::uint32_t>(state_.group, abi::kOperationSlots)[first + lanes[0]]);
    do_sub_group_call(operation, {slots<std::uint64_t>(state_.group, abi::kValueSlots) + first, size},
                      {slots<std::uint32_t>(state_.group, abi::kArgumentSlots) + first, size}, {lanes, count});
    if (state_.order_seed == 0) {
      for (const std::uint32_t lane : std::span(lanes, count)) release(first + lane);
    } else {
      const abi::Permutation order(count, state_.order_seed);
      for (std::size_t turn = 0; turn < count; ++turn) release(first + lanes[order[turn]]);
    }
    return true;
  }

  // Neighbours that wait for the same region go through it together.
  void release(std::size_t item) {
    if (item != released_.end || next_regions_[item] != released_.region) {
      flush();
      released_ = {item, item, local_id(state_.group, item), next_regions_[item]};
    }
    ++released_.end;
  }

  void flush() {
    const abi::Span span = std::exchange(released_, {});
    if (span.first == span.end) return;
    const std::uint32_t next = pass_region(state_, span);
    if (next != abi::kDiverged) std::ranges::fill(next_regions_.subspan(span.first, span.end - span.first), next);
  }

  const GroupScheduler& state_;
  const std::span<std::uint32_t> next_regions_;
  const std::size_t size_;
  abi::Span released_ = {};
};

void run_diverged(const GroupScheduler& state, std::span<std::uint32_t> next_regions) {
  const auto run = state.order_seed != 0 ? run_permuted_round : run_round;
  for (;;) {
    if (state.layout.sub_group_size != 0) SubGroupRounds(state, next_regions).run();
    const std::uint32_t highest = std::ranges::max(next_regions);
    if (highest == abi::kReturned) return;
    const std::uint32_t first_sub_group_region = state.layout.first_sub_group_region;
    run(state, next_regions, highest >= first_sub_group_region ? first_sub_group_region : abi::kEntryRegion + 1);
    end_round(state);
  }
}

}  // namespace

void GroupScheduler::run() const {
  const std::uint64_t items = group.local_size[0] * group.local_size[1] * group.local_size[2];
  const std::span next_regions(reinterpret_cast<std::uint32_t*>(group.next_regions), items);
  const bool has_calls = layout.sub_group_size != 0;
  if (has_calls) std::fill_n(slots<std::uint32_t>(group, abi::kPositionSlots), items, 0);
  if (order_seed != 0) {
    std::ranges::fill(next_regions, abi::kEntryRegion);
    run_permuted_round(*this, next_regions, abi::kEntryRegion);
    end_round(*this);
    return run_diverged(*this, next_regions);
  }
  abi::Span all{.first = 0, .end = items, .first_local_id = {}, .region = abi::kEntryRegion};
  do {
    all.region = pass_region(*this, all);
    // Vector code leaves it to this loop to see whether the work-items agree.
    if (all.region == abi::kDiverged && std::ranges::equal(next_regions.first(items - 1), next_regions.subspan(1))) {
      all.region = next_regions.front();
    }
    if (all.region == abi::kReturned) return;
    end_round(*this);
  } while (all.region != abi::kDiverged && !(has_calls && all.region >= layout.first_sub_group_region));
  if (all.region != abi::kDiverged) std::ranges::fill(next_regions, all.region);
  run_diverged(*this, next_regions);
}

}  // namespace refcl::compiler::jit
