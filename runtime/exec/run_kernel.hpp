// Spreads the work-groups of one launch over the workers.
#pragma once

#include "compiler/executable.hpp"
#include "runtime/exec/workers.hpp"

namespace refcl {

// Returns when every group has run and its printf text is written.
// Throws CL_OUT_OF_RESOURCES if the groups' private memory cannot be had.
void run_kernel(Workers& workers, const compiler::KernelCode& code, const abi::Launch& launch);

// The same, unless its last launch suggests that the calling thread would be done before help arrives. Help is then
// called only if that proves wrong, so no group may wait for a later one.
void run_serial_or_parallel(Workers& workers, unsigned threads, const compiler::KernelCode& code,
                            const abi::Launch& launch);

// The same on the calling thread alone.
void run_kernel_alone(const compiler::KernelCode& code, const abi::Launch& launch);

struct RunningGroup {
  const abi::Launch* launch = nullptr;
  const refcl_group* group = nullptr;  // null unless the thread is in a kernel
};

// The calling thread's. A signal handler may ask.
const RunningGroup& running_group() noexcept;

// Whether the calling thread has the stack for these. A worker always has.
bool can_run_kernels() noexcept;

}  // namespace refcl
