// One launch of a kernel, with its arguments as they were at the enqueue.
#pragma once

#include "runtime/core/command.hpp"
#include "runtime/core/kernel.hpp"
#include "runtime/core/memory.hpp"
#include "runtime/core/nd_range.hpp"

namespace refcl {

class KernelCommand final : public Command {
 public:
  // Generates the kernel's code if this is its first launch. Throws the errors of clEnqueueNDRangeKernel.
  KernelCommand(const Kernel& kernel, const Device& device, const NdRange& range);

  Place place() const override { return code_ != nullptr ? Place::worker : Place::nowhere; }
  void run(Workers& workers) override;

 private:
  void capture_arguments(const Kernel& kernel, const Device& device);
  const void* capture_memory(const Kernel& kernel, std::size_t index, const Device& device);

  const Kernel::Instance instance_;
  abi::Launch launch_;
  ArgumentBlock arguments_;
  std::vector<Ref<RefCounted>> used_;
  const compiler::KernelCode* code_ = nullptr;  // null if there is no work-item
};

}  // namespace refcl
