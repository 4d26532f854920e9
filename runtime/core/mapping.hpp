// Mapped regions. One is mapped from the call that maps it until the call that unmaps it.
#pragma once

#include <CL/cl.h>

#include <list>

#include "runtime/base/guarded.hpp"
#include "runtime/base/ref.hpp"
#include "runtime/base/region.hpp"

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
 public:
  // At most one mapping that is not in force. Moving it in and out allocates nothing, so a failed call can undo.
  using Detached = std::list<Ref<Mapping>>;

  // Refuses a memory object's write mapping that overlaps another.
  void add(const Ref<Mapping>& mapping);

  // The owner's newest mapping at that address, if it has one.
  Detached remove(const void* owner, const void* pointer);
  void restore(Detached mapping) noexcept;
  void remove_all(const void* owner) noexcept;

  cl_uint count(const void* owner) const;

 private:
  Guarded<Detached> mappings_;
};

}  // namespace refcl
