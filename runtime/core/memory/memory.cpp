#include "runtime/core/memory/memory.hpp"

#include "runtime/exec/bulk_bytes.hpp"
#include "support/error.hpp"

namespace refcl {
namespace {

void copy_from_host(const Memory& memory, const void* host_pointer) {
  copy(*memory.context().engine().workers, Region::linear(host_pointer, memory.size()),
       Region::linear(memory.data(), memory.size()));
}

}  // namespace

Memory::Memory(const Ref<Context>& context, cl_mem_flags flags, std::size_t size, void* host_pointer,
               MemoryProperties properties)
    : ObjectWithDestructorCallbacks(kKind, context->engine().callbacks),
      context_(context),
      flags_(flags),
      properties_(std::move(properties)),
      size_(size) {
  const bool is_separate = context->choose_separate_memory();
  if ((flags & CL_MEM_USE_HOST_PTR) == 0) {
    storage_ = context->allocate_on_device(size);
    if ((flags & CL_MEM_COPY_HOST_PTR) == 0) context->prefault(*storage_);
    if (is_separate) staging_ = context->allocate(size);
    data_ = storage_->data();
    host_data_ = is_separate ? staging_->data() : data_;
    return;
  }
  data_ = host_data_ = static_cast<std::byte*>(host_pointer);
  storage_ = context->svm().find(host_pointer);
  if (storage_) return;
  storage_ = is_separate ? context->allocate_on_device(size) : Storage::borrow(host_pointer, size);
  data_ = storage_->data();
  if (is_separate) copy_from_host(*this, host_pointer);
}

Memory::Memory(const Ref<Memory>& parent, cl_mem_flags flags, std::size_t offset, std::size_t size,
               MemoryProperties properties)
    : ObjectWithDestructorCallbacks(kKind, parent->context_->engine().callbacks),
      context_(parent->context_),
      parent_(parent),
      flags_(flags),
      properties_(std::move(properties)),
      size_(size),
      storage_(parent->storage_),
      data_(parent->data_ + offset),
      host_data_(parent->host_data_ + offset) {}

Memory::~Memory() { mappings().drop_all(this); }

Buffer::Buffer(const Ref<Context>& context, cl_mem_flags flags, std::size_t size, void* host_pointer,
               MemoryProperties properties)
    : Memory(context, flags, size, host_pointer, std::move(properties)) {
  if ((flags & CL_MEM_COPY_HOST_PTR) != 0) copy_from_host(*this, host_pointer);
}

void Buffer::require_usable_on(const Device& device) const {
  require(offset() % device.profile().base_alignment() == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
          "the sub-buffer starts at byte {}, and the device needs a multiple of {}", offset(),
          device.profile().base_alignment());
}

}  // namespace refcl
