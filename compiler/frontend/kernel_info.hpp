// What the API reports about a program, read from its IR so that objects, libraries and binaries need carry no more.
#pragma once

#include <cstddef>
#include <vector>

#include "compiler/module.hpp"

namespace llvm {
class Module;
}

namespace refcl::compiler {

// Marks the module, and every module that it is linked into, as needing uniform work-groups.
void require_uniform_groups(llvm::Module& ir);

// Marks the module, and every module that it is linked into, as built with -g.
void request_debugging(llvm::Module& ir);

// Marks the module's kernels as compiled with -cl-kernel-arg-info.
void show_argument_info(llvm::Module& ir);

// CL_KERNEL_ATTRIBUTES is empty for a kernel from SPIR-V.
void hide_attributes(llvm::Module& ir);

// The module must have passed `check_executable`. Throws std::runtime_error if its metadata is not Clang's.
std::vector<Kernel> describe_kernels(const llvm::Module& ir);

std::size_t global_variables_size(const llvm::Module& ir);

}  // namespace refcl::compiler
