// A context: devices, the engine that runs their commands, and the SVM allocations that they share.
#pragma once

#include <algorithm>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "runtime/core/context/destructor_callbacks.hpp"
#include "runtime/core/context/platform.hpp"
#include "runtime/core/svm/allocations.hpp"
#include "runtime/exec/engine.hpp"

namespace refcl {

class Queue;

class Context final : public ObjectWithDestructorCallbacks {
 public:
  static constexpr Kind kKind = Kind::context;
  using Notify = std::function<void(const char* message)>;

  Context(Engine& engine, Devices devices, std::vector<cl_context_properties> properties, Notify notify);

  Engine& engine() const { return engine_; }
  const Devices& devices() const { return devices_; }
  bool has_device(const Device& device) const { return std::ranges::count(devices_, &device) != 0; }
  const std::vector<cl_context_properties>& properties() const { return properties_; }
  SvmAllocations& svm() { return svm_; }
  const SvmAllocations& svm() const { return svm_; }

  // See Schedule::draw.
  std::optional<std::uint64_t> draw() const;

  // Whether the next allocation gets a copy for the device apart from the host's.
  bool choose_separate_memory() const;

  // The largest value that a device of the context has for a limit.
  std::uint64_t highest(std::uint64_t Profile::* limit) const;

  // What any device of the context can do with SVM.
  cl_device_svm_capabilities svm_capabilities() const;

  bool any_device_has(std::string_view extension) const;

  // Storage that suits every device: zeroed, unless the schedule draws its contents.
  // Throws CL_MEM_OBJECT_ALLOCATION_FAILURE.
  Ref<Storage> allocate(std::size_t size, std::size_t alignment = 1) const;

  // The same, counted against the memory of the device that has most.
  Ref<Storage> allocate_on_device(std::size_t size, std::size_t alignment = 1) const;

  // For new storage that nothing is about to fill.
  void prefault(const Storage& storage) const;

  Ref<Storage> allocate_svm(cl_svm_mem_flags flags, std::size_t size, std::size_t alignment);

  // `device` may be null.
  Ref<Storage> allocate_usm(SvmKind kind, Device* device, cl_bitfield flags, std::size_t size, std::size_t alignment);

  // Queues enter and leave by themselves.
  Guarded<std::set<Queue*>>& queues() { return queues_; }

  // Tells the application's notification callback, if it has one, of an error.
  void notify(std::string_view message);

 private:
  Ref<Storage> allocate_protected(std::size_t size, std::size_t alignment) const;
  void draw_contents(const Storage& storage) const;
  void add_svm(const Ref<Storage>& storage);

  Engine& engine_;
  const Devices devices_;
  const std::vector<cl_context_properties> properties_;
  const Notify notify_;
  SvmAllocations svm_;
  Guarded<std::set<Queue*>> queues_;
};

}  // namespace refcl
