#include "runtime/core/svm/second_copy.hpp"

#include <algorithm>
#include <cstring>

namespace refcl {
namespace {

using Range = std::pair<std::size_t, std::size_t>;

std::vector<Range> without(const std::vector<Range>& ranges, Range hole) {
  std::vector<Range> rest;
  for (const auto& [begin, end] : ranges) {
    if (begin < std::min(end, hole.first)) rest.emplace_back(begin, std::min(end, hole.first));
    if (std::max(begin, hole.second) < end) rest.emplace_back(std::max(begin, hole.second), end);
  }
  return rest;
}

}  // namespace

SecondCopy::Range SecondCopy::range_of(const Mapping& mapping) const {
  const auto begin = static_cast<std::size_t>(mapping.device.start - address_);
  return {begin, begin + mapping.device.span()};
}

void SecondCopy::exchange(const std::vector<Range>& ranges) noexcept {
  for (const auto& [begin, end] : ranges) std::swap_ranges(address_ + begin, address_ + end, other_->data() + begin);
}

void SecondCopy::enter(bool is_argument) {
  state_.with_lock([&](State& state) {
    if (state.users == 0) {
      const Range whole = {0, other_->size()};
      std::vector<Range> ranges = {whole};
      for (const Ref<Mapping>& mapping : state.mappings) {
        const bool is_forgotten = is_argument && mapping->is_for_writing() && range_of(*mapping) == whole;
        if (!is_forgotten) ranges = without(ranges, range_of(*mapping));
      }
      state.exchanged = std::move(ranges);
      exchange(state.exchanged);
    }
    ++state.users;
  });
}

void SecondCopy::leave() noexcept {
  state_.with_lock([&](State& state) {
    if (--state.users == 0) exchange(std::exchange(state.exchanged, {}));
  });
}

// Afterwards both copies of the region are the device's, wherever each lay before.
void SecondCopy::map(const Ref<Mapping>& mapping) {
  const Range range = range_of(*mapping);
  state_.with_lock([&](State& state) {
    std::vector<Range> at_rest = {range};
    for (const Range& exchanged : state.exchanged) at_rest = without(at_rest, exchanged);
    for (const Ref<Mapping>& other : state.mappings) at_rest = without(at_rest, range_of(*other));
    std::vector<Range> in_use = {range};
    for (const Range& resting : at_rest) in_use = without(in_use, resting);
    for (const Ref<Mapping>& other : state.mappings) in_use = without(in_use, range_of(*other));

    for (const auto& [begin, end] : at_rest) std::memcpy(address_ + begin, other_->data() + begin, end - begin);
    for (const auto& [begin, end] : in_use) std::memcpy(other_->data() + begin, address_ + begin, end - begin);
    state.exchanged = without(state.exchanged, range);
    state.mappings.push_back(mapping);
  });
}

void SecondCopy::unmap(const Ref<Mapping>& mapping) {
  const auto [begin, end] = range_of(*mapping);
  state_.with_lock([&](State& state) {
    if (std::erase(state.mappings, mapping) == 0) return;
    std::vector<Range> freed = {{begin, end}};
    for (const Range& exchanged : state.exchanged) freed = without(freed, exchanged);
    if (mapping->takes_changes()) {
      for (const auto& [from, to] : freed) std::memcpy(other_->data() + from, address_ + from, to - from);
    }
    if (state.users == 0) return;
    // A command that starts while others are still running must find the device's copy here too.
    for (const Ref<Mapping>& other : state.mappings) freed = without(freed, range_of(*other));
    state.exchanged.insert(state.exchanged.end(), freed.begin(), freed.end());
    exchange(freed);
  });
}

}  // namespace refcl
