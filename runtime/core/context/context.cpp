#include "runtime/core/context/context.hpp"

#include <cstring>

#include "runtime/core/context/schedule.hpp"
#include "support/error.hpp"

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
  if (const std::optional<std::uint64_t> number = draw()) {
    const std::uint64_t pattern = *number | 0x4141414141414141;  // nothing in it is zero or small
    const std::size_t whole = size / sizeof pattern * sizeof pattern;
    fill(Region::linear(storage->data(), whole), reinterpret_cast<const std::byte*>(&pattern), sizeof pattern);
    std::memcpy(storage->data() + whole, &pattern, size - whole);
  }
  return storage;
}

Ref<Storage> Context::allocate_on_device(std::size_t size, std::size_t alignment) const {
  Ref<Storage> storage = allocate(size, alignment);
  Device* roomiest =
      std::ranges::max(devices_, {}, [](const Device* device) { return device->profile().global_mem_size; });
  storage->attachments().get<Device::Claim>(*roomiest, size);
  return storage;
}

Ref<Storage> Context::allocate_svm(cl_svm_mem_flags flags, std::size_t size, std::size_t alignment) {
  Ref<Storage> storage = allocate_on_device(size, alignment);
  auto& details = storage->attachments().get<SvmDetails>();
  details.flags = flags;
  if (!details.is_fine_grained() && choose_separate_memory())
    details.second_copy.emplace(storage->data(), allocate(size));
  svm_.add(storage);
  tell_observers(&Observer::svm_allocated, *storage);
  return storage;
}

std::optional<std::uint64_t> Context::draw() const {
  return engine_.schedule != nullptr ? engine_.schedule->draw() : std::nullopt;
}

bool Context::choose_separate_memory() const {
  const auto is_discrete = [](const Device* device) { return !device->profile().host_unified_memory; };
  return draw().value_or(0) % 2 == 1 || std::ranges::any_of(devices_, is_discrete);
}

void Context::notify(std::string_view message) {
  if (!notify_) return;
  // The reference puts the destructor callbacks after this one.
  engine_.callbacks.post([self = Ref(this), text = std::string(message)] {
    call_back("notification callback", [&] { self->notify_(text.c_str()); });
  });
}

}  // namespace refcl
