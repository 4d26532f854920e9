// What buffers and images have in common: flags, bytes, a parent that they may be a view of, and mappings.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/core/context/context.hpp"
#include "runtime/storage/mapping.hpp"
#include "runtime/storage/region.hpp"

namespace refcl {

inline constexpr cl_mem_flags kKernelAccessFlags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
inline constexpr cl_mem_flags kHostAccessFlags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
inline constexpr cl_mem_flags kHostPointerFlags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

using MemoryProperties = std::vector<cl_mem_properties>;

class Memory : public ObjectWithDestructorCallbacks {
 public:
  static constexpr Kind kKind = Kind::memory;

  ~Memory() override;

  Context& context() const { return *context_; }
  virtual cl_mem_object_type type() const = 0;
  cl_mem_flags flags() const { return flags_; }
  const MemoryProperties& properties() const { return properties_; }
  Memory* parent() const { return parent_.get(); }
  Storage& storage() const { return *storage_; }
  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }
  std::size_t offset() const { return parent_ ? static_cast<std::size_t>(data_ - parent_->data_) : 0; }

  // Throws if the device cannot use the object.
  virtual void require_usable_on(const Device& device) const = 0;

  // The address that a kernel gets for it.
  virtual const void* kernel_argument() const = 0;

  // The object that owns the bytes: this one, unless it is a view.
  Memory& root() { return parent_ ? parent_->root() : *this; }

  // As CL_MEM_HOST_PTR and CL_MEM_USES_SVM_POINTER.
  void* host_pointer() const { return (flags_ & CL_MEM_USE_HOST_PTR) != 0 ? host_data_ : nullptr; }
  bool uses_svm_pointer() const { return svm_details_of(*storage_) != nullptr; }

  // Where a mapping shows a byte of data(): there, unless the device has memory of its own.
  std::byte* on_host(const std::byte* address) const { return host_data_ + (address - data_); }

  // Those of every object that shares these bytes.
  MappingList& mappings() { return root().mappings_; }

 protected:
  // With bytes of its own: zeroed, or under CL_MEM_USE_HOST_PTR the application's. CL_MEM_COPY_HOST_PTR is left to
  // the derived class, which knows the layout.
  Memory(const Ref<Context>& context, cl_mem_flags flags, std::size_t size, void* host_pointer,
         MemoryProperties properties);

  // A view of the parent's bytes.
  Memory(const Ref<Memory>& parent, cl_mem_flags flags, std::size_t offset, std::size_t size,
         MemoryProperties properties);

 private:
  const Ref<Context> context_;
  const Ref<Memory> parent_;
  const cl_mem_flags flags_;
  const MemoryProperties properties_;
  const std::size_t size_;
  Ref<Storage> storage_;
  Ref<Storage> staging_;  // the host's side of mappings that are copies, unless that is the application's memory
  std::byte* data_ = nullptr;
  std::byte* host_data_ = nullptr;
  MappingList mappings_;
};

class Buffer final : public Memory {
 public:
  Buffer(const Ref<Context>& context, cl_mem_flags flags, std::size_t size, void* host_pointer,
         MemoryProperties properties);

  // A sub-buffer.
  Buffer(const Ref<Buffer>& parent, cl_mem_flags flags, std::size_t offset, std::size_t size)
      : Memory(parent, flags, offset, size, {}) {}

  cl_mem_object_type type() const override { return CL_MEM_OBJECT_BUFFER; }
  void require_usable_on(const Device& device) const override;
  const void* kernel_argument() const override { return data(); }
};

}  // namespace refcl
