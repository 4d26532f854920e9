// Spreads the work-groups of one launch over the workers.
#pragma once

#include "compiler/executable.hpp"
#include "runtime/exec/workers.hpp"

namespace refcl {

// From within a task. Returns when every group has run and its printf text is written.
// Throws CL_OUT_OF_RESOURCES if the groups' private memory cannot be had.
void run_kernel(Workers& workers, const compiler::KernelCode& code, const abi::Launch& launch);

}  // namespace refcl
