#include "runtime/storage/mapping.hpp"

#include <algorithm>
#include <bit>

#include "support/error.hpp"

namespace refcl {
namespace {

std::uintptr_t address(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

std::tuple<int, std::uintptr_t, const Mapping*> exclusive_key(const Mapping& mapping) {
  return {std::bit_width(mapping.device.span()), address(mapping.device.start), &mapping};
}

}  // namespace

// A span of so many bits can reach the region only from so far before it. Thus a large mapping does not widen the
// search among the small ones.
bool MappingList::overlaps_any(const Region& region, const Exclusive& exclusive) {
  const std::uintptr_t start = address(region.start);
  for (auto first = exclusive.begin(); first != exclusive.end();) {
    const int bits = std::get<0>(*first);
    const std::uintptr_t reach = std::min(start, std::uintptr_t{1} << bits);
    const auto end = exclusive.lower_bound({bits, start + region.span(), nullptr});
    for (auto near = exclusive.lower_bound({bits, start - reach, nullptr}); near != end; ++near) {
      const Mapping& other = *std::get<const Mapping*>(*near);
      if (!other.has_failed && overlap(region, other.device)) return true;
    }
    first = exclusive.lower_bound({bits + 1, 0, nullptr});
  }
  return false;
}

MappingList::Held MappingList::add(const Ref<Mapping>& mapping) {
  ByPlace single = {{{address(mapping->owner), address(mapping->host.start)}, mapping}};
  state_.with_lock([&](State& state) {
    cl_uint& count = state.counts[mapping->owner];
    if (mapping->owner != nullptr && mapping->is_for_writing()) {
      require(!overlaps_any(mapping->device, state.exclusive), CL_INVALID_OPERATION,
              "the region overlaps one that is already mapped for writing");
      state.exclusive.insert(exclusive_key(*mapping));
    }
    ++count;
  });
  return single.extract(single.begin());
}

MappingList::Held MappingList::take(const void* owner, const void* pointer) {
  return state_.with_lock([&](State& state) {
    const auto [first, end] = state.by_place.equal_range({address(owner), address(pointer)});
    return first != end ? state.by_place.extract(std::prev(end)) : Held();
  });
}

void MappingList::keep(Held held) noexcept {
  state_.with_lock([&](State& state) { state.by_place.insert(std::move(held)); });
}

void MappingList::drop(Held held) noexcept {
  state_.with_lock([&](State& state) {
    state.exclusive.erase(exclusive_key(*held.mapped()));
    --state.counts.find(held.mapped()->owner)->second;
  });
}

void MappingList::drop_all(const void* owner) noexcept {
  state_.with_lock([&](State& state) {
    auto next = state.by_place.lower_bound({address(owner), 0});
    for (; next != state.by_place.end() && next->second->owner == owner; next = state.by_place.erase(next)) {
      state.exclusive.erase(exclusive_key(*next->second));
    }
    state.counts.erase(owner);
  });
}

cl_uint MappingList::count(const void* owner) const {
  return state_.with_lock([&](const State& state) {
    const auto found = state.counts.find(owner);
    return found != state.counts.end() ? found->second : 0;
  });
}

}  // namespace refcl
