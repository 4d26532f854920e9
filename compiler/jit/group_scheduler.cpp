// Runs a work-group in rounds. In each, the work-items that may go on each pass exactly one region.
//
// Those at a sub-group barrier go first. When none is left there, all the others wait at a work-group barrier or have
// returned, and the waiting ones go on. So no barrier opens before all who can still come have arrived. Nobody waits
// for a work-item that has returned or is at a different barrier, so no misuse of barriers can hang the group.
#include "compiler/jit/group_scheduler.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "compiler/abi/permutation.hpp"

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

void run_diverged(const GroupScheduler& state, std::span<std::uint32_t> next_regions) {
  const auto run = state.order_seed != 0 ? run_permuted_round : run_round;
  for (;;) {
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
  } while (all.region != abi::kDiverged);
  run_diverged(*this, next_regions);
}

}  // namespace refcl::compiler::jit
