#include "runtime/core/memory.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/base/error.hpp"

namespace refcl {
namespace {

Ref<Storage> storage_for(Context& context, cl_mem_flags flags, std::size_t size, void* host_pointer) {
  if ((flags & CL_MEM_USE_HOST_PTR) == 0) return context.allocate(size);
  Ref<Storage> svm = context.svm().find(host_pointer);
  return svm ? svm : Storage::borrow(host_pointer, size);
}

}  // namespace

Memory::Memory(const Ref<Context>& context, cl_mem_flags flags, std::size_t size, void* host_pointer,
               MemoryProperties properties)
    : ObjectWithDestructorCallbacks(kKind, context->engine().callbacks),
      context_(context),
      storage_(storage_for(*context, flags, size, host_pointer)),
      flags_(flags),
      properties_(std::move(properties)),
      data_((flags & CL_MEM_USE_HOST_PTR) != 0 ? static_cast<std::byte*>(host_pointer) : storage_->data()),
      size_(size) {}

Memory::Memory(const Ref<Memory>& parent, cl_mem_flags flags, std::size_t offset, std::size_t size,
               MemoryProperties properties)
    : ObjectWithDestructorCallbacks(kKind, parent->context_->engine().callbacks),
      context_(parent->context_),
      parent_(parent),
      storage_(parent->storage_),
      flags_(flags),
      properties_(std::move(properties)),
      data_(parent->data_ + offset),
      size_(size) {}

Memory::~Memory() {
  root().mappings_.with_lock([&](std::list<Mapping>& mappings) {
    mappings.remove_if([&](const Mapping& mapping) { return mapping.memory == this; });
  });
}

void Memory::add_mapping(const Region& region, bool writes) {
  root().mappings_.with_lock([&](std::list<Mapping>& mappings) {
    const auto conflicts = [&](const Mapping& other) { return other.writes && overlap(region, other.region); };
    require(!writes || std::ranges::none_of(mappings, conflicts), CL_INVALID_OPERATION,
            "the region overlaps one that is already mapped for writing");
    mappings.push_back({this, region, writes});
  });
}

Memory::DetachedMapping Memory::remove_mapping(const void* pointer) {
  return root().mappings_.with_lock([&](std::list<Mapping>& mappings) {
    const auto newest = std::find_if(mappings.rbegin(), mappings.rend(), [&](const Mapping& mapping) {
      return mapping.memory == this && mapping.region.start == pointer;
    });
    require(newest != mappings.rend(), CL_INVALID_VALUE, "no mapping of this memory object is at {}", pointer);
    DetachedMapping detached;
    detached.splice(detached.end(), mappings, std::prev(newest.base()));
    return detached;
  });
}

void Memory::restore_mapping(DetachedMapping mapping) noexcept {
  root().mappings_.with_lock([&](std::list<Mapping>& mappings) { mappings.splice(mappings.end(), mapping); });
}

cl_uint Memory::map_count() {
  return root().mappings_.with_lock([&](const std::list<Mapping>& mappings) {
    return static_cast<cl_uint>(std::ranges::count(mappings, this, &Mapping::memory));
  });
}

Buffer::Buffer(const Ref<Context>& context, cl_mem_flags flags, std::size_t size, void* host_pointer,
               MemoryProperties properties)
    : Memory(context, flags, size, host_pointer, std::move(properties)) {
  if ((flags & CL_MEM_COPY_HOST_PTR) != 0) std::memcpy(data(), host_pointer, size);
}

void Buffer::require_usable_on(const Device& device) const {
  require(offset() % device.profile().base_alignment() == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
          "the sub-buffer starts at byte {}, and the device needs a multiple of {}", offset(),
          device.profile().base_alignment());
}

}  // namespace refcl
