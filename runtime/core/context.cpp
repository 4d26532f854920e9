#include "runtime/core/context.hpp"

#include "runtime/base/error.hpp"

namespace refcl {

Context::Context(Engine& engine, Devices devices, std::vector<cl_context_properties> properties, Notify notify)
    : ObjectWithDestructorCallbacks(kKind, engine.callbacks),
      engine_(engine),
      devices_(std::move(devices)),
      properties_(std::move(properties)),
      notify_(std::move(notify)) {}

std::uint64_t Context::highest(std::uint64_t Profile::* limit) const {
  std::uint64_t value = 0;
  for (const Device* device : devices_) value = std::max(value, device->profile().*limit);
  return value;
}

cl_device_svm_capabilities Context::svm_capabilities() const {
  cl_device_svm_capabilities capabilities = 0;
  for (const Device* device : devices_) capabilities |= device->profile().svm_capabilities;
  return capabilities;
}

Ref<Storage> Context::allocate(std::size_t size, std::size_t alignment) const {
  Ref<Storage> storage = Storage::allocate(size, std::max(alignment, highest(&Profile::mem_base_addr_align) / 8));
  require(bool(storage), CL_MEM_OBJECT_ALLOCATION_FAILURE, "the host cannot give {} bytes", size);
  return storage;
}

void Context::notify(std::string_view message) {
  if (!notify_) return;
  // The reference puts the destructor callbacks after this one.
  engine_.callbacks.post([self = Ref(this), text = std::string(message)] { self->notify_(text.c_str()); });
}

}  // namespace refcl
