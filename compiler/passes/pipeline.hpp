// From a program's spir64 module to modules that the host's code generator takes.
#pragma once

#include "compiler/abi/check_tables.hpp"
#include "compiler/abi/coverage.hpp"
#include "compiler/abi/region.hpp"
#include "compiler/module.hpp"
#include "compiler/specialization.hpp"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace refcl::compiler::passes {

struct LoweredKernel {
  abi::KernelLayout layout;
  std::optional<abi::check::Tables> check_tables;  // if the device asks for checks
  std::vector<abi::coverage::Probe> probes;        // by flag, if the program has any
};

// Leaves the module defining abi::kRegionTable for one kernel. Throws std::runtime_error.
LoweredKernel lower_kernel(llvm::Module& module, const Kernel& kernel, const std::vector<SourceFile>& sources,
                           const Device& device, const Specialization& specialization, llvm::TargetMachine& machine);

// Leaves the module defining the variables that lowered kernels refer to.
void lower_program_variables(llvm::Module& module, const Device& device, const llvm::TargetMachine& machine);

}  // namespace refcl::compiler::passes
