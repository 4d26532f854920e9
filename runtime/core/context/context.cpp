#include "runtime/core/context/context.hpp"

#include <cstring>

#include "runtime/core/context/schedule.hpp"
#include "runtime/exec/prefaulter.hpp"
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

bool Context::any_device_has(std::string_view extension) const {
  return std::ranges::any_of(devices_,
                             [&](const Device* device) { return device->profile().has_extension(extension); });
}

void Context::draw_contents(const Storage& storage) const {
  const std::optional<std::uint64_t> number = draw();
  if (!number) return;
  const std::uint64_t pattern = *number | 0x4141414141414141;  // nothing in it is zero or small
  const std::size_t whole = storage.size() / sizeof pattern * sizeof pattern;
  std::optional<ProtectedMemory::Access> access;
  if (is_protected(storage)) access.emplace();
  fill(Region::linear(storage.data(), whole), reinterpret_cast<const std::byte*>(&pattern), sizeof pattern);
  std::memcpy(storage.data() + whole, &pattern, storage.size() - whole);
}

Ref<Storage> Context::allocate_protected(std::size_t size, std::size_t alignment) const {
  ProtectedMemory memory(size, alignment);
  require(memory.start() != nullptr, CL_MEM_OBJECT_ALLOCATION_FAILURE, "the host cannot give {} bytes", size);
  Ref<Storage> storage = Storage::borrow(memory.start(), size);
  storage->attachments().get<ProtectedMemory>(std::move(memory));
  draw_contents(*storage);
  return storage;
}

Ref<Storage> Context::allocate(std::size_t size, std::size_t alignment) const {
  Ref<Storage> storage = Storage::allocate(size, std::max(alignment, highest(&Profile::mem_base_addr_align) / 8));
  require(bool(storage), CL_MEM_OBJECT_ALLOCATION_FAILURE, "the host cannot give {} bytes", size);
  draw_contents(*storage);
  return storage;
}

Ref<Storage> Context::allocate_on_device(std::size_t size, std::size_t alignment) const {
  Ref<Storage> storage = allocate(size, alignment);
  Device* roomiest =
      std::ranges::max(devices_, {}, [](const Device* device) { return device->profile().global_mem_size; });
  storage->attachments().get<Device::Claim>(*roomiest, size);
  return storage;
}

void Context::prefault(const Storage& storage) const {
  if (engine().prefaulter != nullptr && !storage.is_borrowed()) engine().prefaulter->add(storage);
}

Ref<Storage> Context::allocate_svm(cl_svm_mem_flags flags, std::size_t size, std::size_t alignment) {
  Ref<Storage> storage = allocate_on_device(size, alignment);
  auto& details = storage->attachments().get<SvmDetails>();
  details.flags = flags;
  if (!details.is_fine_grained() && choose_separate_memory())
    details.second_copy.emplace(storage->data(), allocate(size));
  add_svm(storage);
  return storage;
}

Ref<Storage> Context::allocate_usm(SvmKind kind, Device* device, cl_bitfield flags, std::size_t size,
                                   std::size_t alignment) {
  const bool is_on_device = kind == SvmKind::device_usm;
  Ref<Storage> storage =
      is_on_device && choose_separate_memory() ? allocate_protected(size, alignment) : allocate(size, alignment);
  // Shared allocations may exceed the device's memory, because they migrate.
  if (is_on_device) storage->attachments().get<Device::Claim>(*device, size);
  auto& details = storage->attachments().get<SvmDetails>();
  details.kind = kind;
  details.flags = is_on_device ? 0 : CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
  details.device = device;
  details.usm_flags = flags;
  add_svm(storage);
  return storage;
}

void Context::add_svm(const Ref<Storage>& storage) {
  prefault(*storage);
  svm_.add(storage);
  tell_observers(&Observer::svm_allocated, *storage);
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
