// One launch of a kernel, with its arguments as they were at the enqueue.
#pragma once

#include "runtime/core/commands/command.hpp"
#include "runtime/core/commands/effect.hpp"
#include "runtime/core/program/kernel.hpp"
#include "runtime/core/program/nd_range.hpp"

namespace refcl {

class KernelCommand final : public Command {
 public:
  // What an argument points to: one of these, or none.
  struct Target {
    Ref<Memory> memory = nullptr;
    Ref<Storage> svm = nullptr;
    std::size_t local_size = 0;
  };

  // Generates the kernel's code if this is its first launch. Throws the errors of clEnqueueNDRangeKernel.
  KernelCommand(const Kernel& kernel, const Device& device, const NdRange& range);

  Place place() const override { return code() != nullptr ? Place::worker : Place::nowhere; }
  bool is_brief() const override { return is_brief_; }
  std::vector<Effect> effects() const override;
  SvmKinds indirect_access() const override { return indirect_kinds_; }
  bool may_meet_host() const override;
  std::string_view kernel_name() const override { return info().name; }
  void run(Workers& workers) override;
  bool run_through(Observer& observer, CommandEvent& event, Workers& workers) override;

  Context& context() const { return context_; }
  const compiler::Kernel& info() const { return instance_.info(); }
  const LoadedModule& executable() const { return *instance_.executable; }
  const abi::Launch& launch() const { return launch_; }
  // Findings tell of launch(), but checked code that keeps no state of a group may run in other groups.
  const abi::Launch& screened_launch() const { return regrouped_ ? *regrouped_ : launch_; }
  const abi::Launch& running_launch() const { return keeps_state_ ? launch_ : screened_launch(); }
  const compiler::KernelCode* code() const { return code_.code; }
  const compiler::KernelCode* screened_code() const { return code_.screened; }
  const std::vector<Target>& targets() const { return targets_; }  // by argument

  // The value of an argument that points into global memory, but into nothing that refcl has allocated; else null.
  const void* pointer_without_target(std::size_t index) const;
  bool has_system_svm() const { return has_system_svm_; }

 private:
  void choose_code(const NdRange& range, const Device& device, const Grouping& fastest);
  void capture_arguments(const Kernel& kernel, const Device& device);
  void capture_pointer(std::size_t index, const Kernel::Pointer& pointer, const Device& device);
  void capture_indirect_access(const Kernel::IndirectAccess& access);
  const void* capture_memory(const Kernel& kernel, std::size_t index, const Device& device);
  bool has_pointer_without_target() const;
  const void* pointer_in(std::size_t index) const;
  bool has_stray_pointer() const;
  bool has_apart_buffers() const;

  Context& context_;  // which the command's event keeps alive
  const Kernel::Instance instance_;
  abi::Launch launch_ = {};
  std::unique_ptr<abi::Launch> regrouped_;  // only under checks
  ArgumentBlock arguments_;
  const bool has_local_size_;
  const bool has_system_svm_;
  const bool keeps_state_;  // as compiler::Checks says
  std::vector<Target> targets_;
  std::vector<Target> indirect_targets_;
  SvmKinds indirect_kinds_;
  std::vector<Ref<Storage>> resident_svm_;  // on the device with the rest, whether declared or not
  compiler::LaunchCode code_;               // none if there is no work-item
  bool is_brief_ = false;
};

}  // namespace refcl
