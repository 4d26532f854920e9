#include "runtime/core/commands/kernel_command.hpp"

#include <algorithm>

#include "runtime/core/program/device_limits.hpp"
#include "runtime/exec/run_kernel.hpp"
#include "support/error.hpp"

namespace refcl {
namespace {

// Schedules, debuggers and most checks show the groups, so under them a launch keeps those that it is said to have.
// A finding of the other checks names its first work-item, which must not depend on the machine.
Grouping grouping_of(const Kernel& kernel, const Device& device) {
  constexpr unsigned kAssumedThreads = 8;
  const Context& context = kernel.context();
  const compiler::Checks& checks = device.for_compiler().checks;
  const bool is_watched = context.engine().schedule != nullptr || checks.keeps_state() ||
                          compiler::is_debugged(device.for_compiler(), kernel.info());
  return {kernel.draw_for_local_size(), is_watched ? 0 : checks.any() ? kAssumedThreads : context.engine().threads};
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
      launch_(plan_launch(range, instance_.info(), device.profile(), grouping_of(kernel, device))),
      arguments_(kernel.values()),
      has_local_size_(range.local != nullptr) {
  require_arguments_fit(kernel, device);
  capture_arguments(kernel, device);
  launch_.order_seed = context_.draw().value_or(0);
  launch_.owner = this;
  launch_.arguments = arguments_.data();
  if (std::ranges::count(launch_.group_count, 0) == 0) code_ = instance_.executable->code(instance_.index, launch_);
  is_brief_ = !device.for_compiler().checks.any() &&
              is_surely_brief(info(), launch_, info().local_size + launch_.local_arguments_size);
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
    } else if (const auto* svm = std::get_if<Kernel::SvmPointer>(&binding)) {
      require(device.profile().svm_capabilities != 0, CL_INVALID_OPERATION, "the device has no SVM");
      Ref<Storage> storage = kernel.context().svm().find(svm->address);
      if (!storage) {
        throw Error(
            CL_INVALID_OPERATION,
            fmt::format(
                "argument {} '{}' of kernel '{}' points into no SVM allocation, and the device has no system SVM",
                index, argument.name, info().name),
            svm->address);
      }
      targets_[index].svm = std::move(storage);
      arguments_.store(argument, &svm->address);
    } else if (std::holds_alternative<Kernel::MemoryHandle>(binding)) {
      const void* address = capture_memory(kernel, index, device);
      arguments_.store(argument, &address);
    }
  }
  for (const void* pointer : kernel.indirect_svm()) indirect_svm_.push_back(context_.svm().find(pointer));

  // On GPUs a kernel reaches all SVM, declared or not. Programs rely on that, and so does one of Khronos's tests.
  if (!context_.svm().has_second_copies()) return;
  const auto is_svm = [](const Effect& effect) { return svm_details_of(*effect.operand.storage()) != nullptr; };
  if (std::ranges::any_of(effects(), is_svm)) context_.svm().list_those_with_second_copies(resident_svm_);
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

std::vector<Effect> KernelCommand::effects() const {
  std::vector<Effect> effects;
  const auto add = [&](Operand operand) { effects.push_back({Effect::Kind::may_access, std::move(operand)}); };
  for (unsigned index = 0; index < targets_.size(); ++index) {
    const auto& [memory, svm, local_size] = targets_[index];
    if (memory) add({Region::linear(memory->data(), memory->size()), memory, nullptr, index});
    if (svm) add({Region::linear(svm->data(), svm->size()), nullptr, svm, index});
  }
  for (const Ref<Storage>& svm : indirect_svm_) {
    if (svm) add({Region::linear(svm->data(), svm->size()), nullptr, svm});
  }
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
  run_serial_or_parallel(workers, *code(), launch_);
}

}  // namespace refcl
