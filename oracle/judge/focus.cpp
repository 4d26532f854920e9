#include "oracle/judge/focus.hpp"

#include <algorithm>

#include "runtime/check/kernel/actor.hpp"

namespace refcl::oracle {
namespace {

constexpr std::size_t kMostWrites = std::size_t{4} << 20;

}  // namespace

std::uint64_t Writers::global_linear_id(std::uint64_t group, std::uint32_t item) const {
  check::kernel::Id id = check::kernel::global_id(launch_, {group, item});
  for (std::size_t dimension = 0; dimension < id.size(); ++dimension) id[dimension] -= launch_.global_offset[dimension];
  return (id[2] * launch_.global_size[1] + id[1]) * launch_.global_size[0] + id[0];
}

void Writers::add(std::size_t block, std::uint64_t begin, std::uint64_t end, std::uint64_t group, std::uint32_t item) {
  if (is_full_) return;
  const std::uint64_t unit = is_by_item_ ? global_linear_id(group, item) : group;
  if (Write* last = writes_.empty() ? nullptr : &writes_.back();
      last != nullptr && last->block == block && last->unit == unit && last->bytes.end == begin) {
    last->bytes.end = end;
  } else if (writes_.size() < kMostWrites) {
    writes_.push_back({block, {begin, end}, unit});
  } else {
    is_full_ = true;
    writes_ = std::vector<Write>();
  }
}

std::uint64_t Writers::units_in_launch() const {
  const auto& counts = is_by_item_ ? launch_.global_size : launch_.group_count;
  return counts[0] * counts[1] * counts[2];
}

std::optional<Focus> Writers::focus_on(std::vector<Runs> bytes) const {
  Focus focus = {.is_by_item = is_by_item_};
  std::vector<std::vector<Runs::Run>> written(bytes.size());
  for (const auto& [block, run, unit] : writes_) {
    if (bytes[block].touching(run.begin, run.end).empty()) continue;
    written[block].push_back(run);
    focus.units.push_back(unit);
  }
  for (std::size_t block = 0; block < bytes.size(); ++block) {
    if (!(bytes[block] - Runs::of(std::move(written[block]))).empty()) return std::nullopt;
  }
  std::ranges::sort(focus.units);
  focus.units.erase(std::ranges::unique(focus.units).begin(), focus.units.end());
  focus.bytes = std::move(bytes);
  return focus;
}

}  // namespace refcl::oracle
