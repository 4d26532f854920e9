// The passes that make a kernel's code fit for a debugger (see abi/work_item.hpp), in the order in which they run.
// The checks may come between the second and the third. All throw std::runtime_error.
#pragma once

#include "compiler/abi/region.hpp"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace refcl::compiler::debug {

// merge_kernel_stub.cpp: replaces the kernel with its body, so that it is one frame and takes one breakpoint.
void merge_kernel_stub(llvm::Function& kernel);

// describe_variables.cpp: makes each `local` variable one of its function, since its address differs between groups.
void declare_local_variables(llvm::Module& module);

// Likewise: gives every variable a place that holds throughout its scope, and each function `__work_item`.
void describe_variables(llvm::Module& module);

// keep_functions.cpp: defines abi::kRegionTable around the item function, without inlining or optimizing.
void keep_functions(llvm::Function& item, unsigned sub_group_size, abi::KernelLayout& layout);

}  // namespace refcl::compiler::debug
