#include "runtime/core/commands/kernel_command.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/core/memory/addressed_buffers.hpp"
#include "runtime/core/program/device_limits.hpp"
#include "runtime/exec/run_kernel.hpp"
#include "support/error.hpp"

namespace refcl {
namespace {

// Schedules and debuggers show the groups, so under them a launch keeps those that it is said to have. The checker's
// own schedule only holds back transfers.
Grouping fastest_grouping(const Kernel& kernel, const Device& device) {
  const Engine& engine = kernel.context().engine();
  const compiler::Device& target = device.for_compiler();
  const bool is_scheduled =
      target.checks.any() ? target.generation.tiering == compiler::Tiering::quick_only : engine.schedule != nullptr;
  return {kernel.draw_for_local_size(),
          is_scheduled || compiler::is_debugged(target, kernel.info()) ? 0 : engine.threads};
}

// Only a bound will do. A kernel whose last launch was short may run for an hour, or until the host tells it to stop.
bool is_surely_brief(const compiler::Kernel& kernel, const abi::Launch& launch, std::uint64_t local_bytes) {
  constexpr std::uint64_t kMostSteps = 50'000;
  constexpr std::uint64_t kStepsOfAGroup = 50;
  constexpr std::uint64_t kBytesClearedInAStep = 16;
  const std::uint64_t items = launch.global_size[0] * launch.global_size[1] * launch.global_size[2];
  if (!kernel.max_steps || *kernel.max_steps > kMostSteps || items > kMostSteps) return false;
  const std::uint64_t groups = launch.group_count[0] * launch.group_count[1] * launch.group_count[2];
  return items * *kernel.max_steps + groups * (kStepsOfAGroup + local_bytes / kBytesClearedInAStep) <= kMostSteps;
}

}  // namespace

KernelCommand::KernelCommand(const Kernel& kernel, const Device& device, const NdRange& range)
    : context_(kernel.context()),
      instance_(kernel.on(device)),
      arguments_(kernel.values()),
      has_local_size_(range.local != nullptr),
      has_system_svm_(device.profile().has_system_svm()),
      keeps_state_(device.for_compiler().checks.keeps_state()) {
  const Grouping grouping = fastest_grouping(kernel, device);
  launch_ = plan_launch(range, info(), device.profile(),
                        device.for_compiler().checks.any() ? Grouping{grouping.draw} : grouping);
  require_arguments_fit(kernel, device);
  capture_arguments(kernel, device);
  launch_.order_seed = context_.draw().value_or(0);
  launch_.owner = this;
  if (!has_stray_pointer()) {
    launch_.has_apart_buffers = has_apart_buffers();
    launch_.has_small_buffers = launch_.data_size < std::uint64_t{1} << 31;
  }
  launch_.arguments = arguments_.data();
  if (std::ranges::count(launch_.group_count, 0) == 0) choose_code(range, device, grouping);
  is_brief_ = !device.for_compiler().checks.any() &&
              is_surely_brief(info(), launch_, info().local_size + launch_.local_arguments_size);
}

void KernelCommand::choose_code(const NdRange& range, const Device& device, const Grouping& fastest) {
  const bool regroups = may_regroup(range, info(), device.profile(), fastest);
  if (regroups && device.for_compiler().checks.any()) {
    const abi::Launch plan = plan_launch(range, info(), device.profile(), fastest);
    regrouped_ = std::make_unique<abi::Launch>(launch_);
    regrouped_->local_size = plan.local_size;
    regrouped_->group_count = plan.group_count;
  }
  abi::Launch& launch = regrouped_ ? *regrouped_ : launch_;
  code_ = instance_.executable->code(instance_.index, launch);
  if (regroups) lengthen_groups(launch, code_.long_side, device.profile());
}

void KernelCommand::capture_arguments(const Kernel& kernel, const Device& device) {
  targets_.resize(kernel.bindings().size());
  for (std::size_t index = 0; index < kernel.bindings().size(); ++index) {
    const Kernel::Binding& binding = kernel.bindings()[index];
    const compiler::Argument& argument = kernel.info().arguments[index];
    require(!std::holds_alternative<Kernel::Unset>(binding), CL_INVALID_KERNEL_ARGS,
            "argument {} '{}' of kernel '{}' was not set", index, argument.name, kernel.info().name);
    if (const auto* local = std::get_if<Kernel::LocalBytes>(&binding)) {
      targets_[index].local_size = local->size;
      arguments_.store(argument, &launch_.local_arguments_size);
      const std::size_t size = local->size + device.for_compiler().checks.gap();
      launch_.local_arguments_size += (size + abi::kAlignment - 1) / abi::kAlignment * abi::kAlignment;
    } else if (const auto* pointer = std::get_if<Kernel::Pointer>(&binding)) {
      capture_pointer(index, *pointer, device);
      arguments_.store(argument, &pointer->address);
    } else if (std::holds_alternative<Kernel::MemoryHandle>(binding)) {
      const void* address = capture_memory(kernel, index, device);
      arguments_.store(argument, &address);
    }
  }
  capture_indirect_access(kernel.indirect_access());

  // On GPUs a kernel reaches all SVM, declared or not. Programs rely on that, and so does one of Khronos's tests.
  if (!context_.svm().has_second_copies()) return;
  const auto is_svm = [](const Effect& effect) { return svm_details_of(*effect.operand.storage()) != nullptr; };
  if (std::ranges::any_of(effects(), is_svm)) context_.svm().list_those_with_second_copies(resident_svm_);
}

// Both extensions allow any pointer, as long as the kernel does not follow it.
void KernelCommand::capture_pointer(std::size_t index, const Kernel::Pointer& pointer, const Device& device) {
  using Into = Kernel::Pointer::Into;
  Target& target = targets_[index];
  if (pointer.into == Into::buffer) target.memory = find_addressed_buffer(context_, pointer.address);
  if (!target.memory)
    target.svm = pointer.into == Into::usm ? context_.svm().find_for_kernel(pointer.address)
                                           : context_.svm().find(pointer.address);
  launch_.data_size += target.memory ? target.memory->size() : target.svm ? target.svm->size() : 0;
  if (pointer.into != Into::svm) return;
  require(device.profile().svm_capabilities != 0, CL_INVALID_OPERATION, "the device has no SVM");
  if (target.svm || (has_system_svm_ && !DeviceMemory::is_in_range(pointer.address))) return;
  throw Error(
      CL_INVALID_OPERATION,
      fmt::format("argument {} '{}' of kernel '{}' points into no SVM allocation, {}", index,
                  info().arguments[index].name, info().name,
                  has_system_svm_ ? "nor into the application's own memory" : "and the device has no system SVM"),
      pointer.address);
}

void KernelCommand::capture_indirect_access(const Kernel::IndirectAccess& access) {
  for (const auto* list : {&access.svm, &access.usm}) {
    for (const void* pointer : *list) indirect_targets_.push_back({.svm = context_.svm().find(pointer)});
  }
  for (const void* address : access.buffers) indirect_targets_.push_back({find_addressed_buffer(context_, address)});
  indirect_kinds_ = access.all_of;
  if (!has_system_svm_) indirect_kinds_.set(SvmKind::system, false);
}

const void* KernelCommand::pointer_in(std::size_t index) const {
  const void* pointer = nullptr;
  std::memcpy(static_cast<void*>(&pointer), arguments_.data() + info().arguments[index].offset, sizeof pointer);
  return pointer;
}

const void* KernelCommand::pointer_without_target(std::size_t index) const {
  const bool has_target = targets_[index].memory || targets_[index].svm;
  return info().arguments[index].is_buffer() && !has_target ? pointer_in(index) : nullptr;
}

bool KernelCommand::has_pointer_without_target() const {
  for (std::size_t index = 0; index < targets_.size(); ++index) {
    if (pointer_without_target(index) != nullptr) return true;
  }
  return false;
}

// One that lies beside its target may be meant for another.
bool KernelCommand::has_stray_pointer() const {
  for (std::size_t index = 0; index < targets_.size(); ++index) {
    const Ref<Storage>& svm = targets_[index].svm;
    if (svm && !svm->contains(pointer_in(index), 0)) return true;
  }
  return has_pointer_without_target();
}

// Nearly every kernel is allowed indirect access to system memory, so only an argument that points there counts.
bool KernelCommand::may_meet_host() const {
  if (indirect_kinds_.has(SvmKind::host_usm) || indirect_kinds_.has(SvmKind::shared_usm)) return true;
  if (has_system_svm_ && has_pointer_without_target()) return true;
  return std::ranges::any_of(effects(), [](const Effect& effect) {
    return (svm_flags_of(*effect.operand.storage()) & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
  });
}

// Returns what the kernel gets for the argument.
const void* KernelCommand::capture_memory(const Kernel& kernel, std::size_t index, const Device& device) {
  const auto [handle, serial] = std::get<Kernel::MemoryHandle>(kernel.bindings()[index]);
  const Ref<Object> object = Lookup::find(handle, Kind::memory).object;
  if (!object || object->serial() != serial) {
    throw Error(CL_INVALID_KERNEL_ARGS,
                fmt::format("argument {} '{}' of kernel '{}' is a memory object that has been released", index,
                            info().arguments[index].name, info().name),
                handle);
  }
  auto& memory = static_cast<Memory&>(*object);
  memory.require_usable_on(device);
  require_constant_fits(info(), index, memory, device.profile());
  targets_[index].memory = Ref<Memory>(&memory);
  launch_.data_size += memory.size();
  return memory.kernel_argument();
}

// Buffers on the host's memory can overlap without sharing a storage.
bool KernelCommand::has_apart_buffers() const {
  const auto storage_of = [&](std::size_t index) -> const Storage* {
    const Target& target = targets_[index];
    return !info().arguments[index].is_buffer() ? nullptr
           : target.memory                      ? &target.memory->storage()
                                                : target.svm.get();
  };
  for (std::size_t second = 0; second < targets_.size(); ++second) {
    const Storage* one = storage_of(second);
    for (std::size_t first = 0; first < second && one != nullptr; ++first) {
      const Storage* other = storage_of(first);
      if (other != nullptr && std::less()(one->data(), other->data() + other->size()) &&
          std::less()(other->data(), one->data() + one->size())) {
        return false;
      }
    }
  }
  return true;
}

std::vector<Effect> KernelCommand::effects() const {
  std::vector<Effect> effects;
  const auto add = [&](const Target& target, std::optional<unsigned> argument) {
    const auto& [memory, svm, local_size] = target;
    if (!memory && !svm) return;
    const Region all =
        memory ? Region::linear(memory->data(), memory->size()) : Region::linear(svm->data(), svm->size());
    effects.push_back({Effect::Kind::may_access, {all, memory, svm, argument}});
  };
  for (unsigned index = 0; index < targets_.size(); ++index) add(targets_[index], index);
  for (const Target& target : indirect_targets_) add(target, std::nullopt);
  for (const Ref<Storage>& svm : resident_svm_)
    effects.push_back({Effect::Kind::keep, {Region::linear(svm->data(), svm->size()), nullptr, svm}});
  return effects;
}

bool KernelCommand::run_through(Observer& observer, CommandEvent& event, Workers& workers) {
  return observer.run_launch(event, *this, workers);
}

void KernelCommand::run(Workers& workers) {
  if (is_brief_) return run_kernel_alone(*code(), launch_);
  // Groups that wait for each other need a thread each, so there can be no more of them than threads.
  if (has_local_size_ &&
      launch_.group_count[0] * launch_.group_count[1] * launch_.group_count[2] <= context_.engine().threads) {
    return run_kernel(workers, *code(), launch_);
  }
  run_serial_or_parallel(workers, context_.engine().threads, *code(), launch_);
}

}  // namespace refcl
