// Mapped regions. One is mapped from the call that maps it until the call that unmaps it.
#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <map>
#include <set>
#include <tuple>

#include "runtime/object/ref.hpp"
#include "runtime/storage/region.hpp"
#include "support/guarded.hpp"

namespace refcl {

struct Mapping final : RefCounted {
  Mapping(const void* owner, const Region& device, std::byte* host_start, cl_map_flags flags)
      : owner(owner),
        device(device),
        host{host_start, device.extent, device.row_pitch, device.slice_pitch},
        flags(flags) {}

  // No flag at all says nothing of the use, so nothing may be skipped.
  bool shows_contents() const { return flags != CL_MAP_WRITE_INVALIDATE_REGION; }
  bool takes_changes() const { return flags != CL_MAP_READ && !has_failed; }
  bool is_for_writing() const { return (flags & ~CL_MAP_READ) != 0; }

  const void* const owner;  // the memory object, or null for SVM
  const Region device;
  const Region host;  // the same bytes, unless the device has memory of its own
  const cl_map_flags flags;
  std::atomic<bool> has_failed = false;  // its map command was terminated: it may be unmapped, but holds nothing
};

// The mappings of all objects that share some bytes.
class MappingList {
  using Place = std::pair<std::uintptr_t, std::uintptr_t>;  // the owner, and the address on the host
  using ByPlace = std::multimap<Place, Ref<Mapping>>;       // the newest is the last of its place

 public:
  // A mapping that a call is making or ending. It counts, but no other call can take it. The call hands it to `keep`
  // or to `drop`, which cannot fail.
  using Held = ByPlace::node_type;

  // Refuses a memory object's write mapping that overlaps another.
  Held add(const Ref<Mapping>& mapping);

  // The owner's newest mapping at that address; empty if it has none.
  Held take(const void* owner, const void* pointer);

  void keep(Held held) noexcept;
  void drop(Held held) noexcept;
  void drop_all(const void* owner) noexcept;

  cl_uint count(const void* owner) const;

 private:
  // Mappings that may not overlap each other, by the number of bits in their span and then by their start.
  using Exclusive = std::set<std::tuple<int, std::uintptr_t, const Mapping*>>;

  struct State {
    ByPlace by_place;
    Exclusive exclusive;
    std::map<const void*, cl_uint> counts;  // by owner
  };

  static bool overlaps_any(const Region& region, const Exclusive& exclusive);

  Guarded<State> state_;
};

}  // namespace refcl
