#include "runtime/core/mapping.hpp"

#include <algorithm>

#include "runtime/base/error.hpp"

namespace refcl {

void MappingList::add(const Ref<Mapping>& mapping) {
  const auto conflicts = [&](const Ref<Mapping>& other) {
    return other->is_for_writing() && !other->has_failed && overlap(mapping->device, other->device);
  };
  mappings_.with_lock([&](Detached& mappings) {
    require(mapping->owner == nullptr || !mapping->is_for_writing() || std::ranges::none_of(mappings, conflicts),
            CL_INVALID_OPERATION, "the region overlaps one that is already mapped for writing");
    mappings.push_back(mapping);
  });
}

MappingList::Detached MappingList::remove(const void* owner, const void* pointer) {
  return mappings_.with_lock([&](Detached& mappings) {
    const auto newest = std::find_if(mappings.rbegin(), mappings.rend(), [&](const Ref<Mapping>& mapping) {
      return mapping->owner == owner && mapping->host.start == pointer;
    });
    Detached detached;
    if (newest != mappings.rend()) detached.splice(detached.end(), mappings, std::prev(newest.base()));
    return detached;
  });
}

void MappingList::restore(Detached mapping) noexcept {
  mappings_.with_lock([&](Detached& mappings) { mappings.splice(mappings.end(), mapping); });
}

void MappingList::remove_all(const void* owner) noexcept {
  mappings_.with_lock([&](Detached& mappings) {
    mappings.remove_if([&](const Ref<Mapping>& mapping) { return mapping->owner == owner; });
  });
}

cl_uint MappingList::count(const void* owner) const {
  return mappings_.with_lock([&](const Detached& mappings) {
    return static_cast<cl_uint>(
        std::ranges::count(mappings, owner, [](const auto& mapping) { return mapping->owner; }));
  });
}

}  // namespace refcl
