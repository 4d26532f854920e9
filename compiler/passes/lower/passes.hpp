// The passes that turn what is particular to OpenCL into plain IR for the host. Each has a file of its name.
// All throw std::runtime_error for a program that cannot be made to run.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include "compiler/abi/region.hpp"

namespace llvm {
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace refcl::compiler {
struct Kernel;
}

namespace refcl::compiler::passes {

// program_variables.cpp: a program becomes one object for each kernel, and one for the variables that they share.
// Each function takes a module fresh from its bitcode, which may be loaded lazily, and leaves one part of it.
void keep_kernel(llvm::Module& module, llvm::Function& kernel, bool keeps_unused_variables = false);
void keep_program_variables(llvm::Module& module, unsigned gap = 0);  // leaves that many bytes free after each
// Leaves these kernels and what they reach. For them, keep_kernel then takes the result in place of the whole program.
void keep_excerpt(llvm::Module& module, llvm::ArrayRef<llvm::Function*> kernels);

// Turns images, samplers and events into pointers, and replaces the intrinsics that look inside them.
void lower_handles(llvm::Module& module);

// Makes a spir64 module one for the machine. Types keep their layout, and pointers their address spaces.
void retarget(llvm::Module& module, const llvm::TargetMachine& machine, bool keeps_debug_info = false);

// Turns printf into a call of abi::PrintfFunction.
void lower_printf(llvm::Module& module);

// Moves `local` variables to refcl_group::local_variables.
void place_local_variables(llvm::Module& module, abi::KernelLayout& layout);

// Makes the item function (see item_function.hpp), which unpacks the arguments and calls the kernel.
llvm::Function& wrap_kernel(llvm::Function& kernel, const Kernel& description);

// Replaces the intrinsics that identify the work-item with the item function's parameters.
void bind_work_item(llvm::Function& item, unsigned sub_group_size);

// In the same file: a kernel that requires a size gets it from get_max_sub_group_size, however small its work-group.
void fix_max_sub_group_size(llvm::Module& module, unsigned size);

// Makes atomic updates of local memory plain ones.
void lower_local_atomics(llvm::Function& function);

// Keeps the code generator from reading memory for inactive lanes. It comes after all optimization, which would be
// hindered by what it adds.
void keep_loads_masked(llvm::Module& module, const llvm::TargetMachine& machine);

// Puts the last steps of each gather's and scatter's addresses just before it. It too comes after all optimization.
void sink_gather_addresses(llvm::Module& module);

// Keeps the code generator's time in proportion to the length of straight-line code. It is the last pass.
void split_long_blocks(llvm::Module& module);

// Puts a test before the relaxed atomic updates that often change nothing.
void skip_idle_atomics(llvm::Function& function);

// Makes each multiply-add of halves from operations on floats, with one rounding.
void lower_half_fma(llvm::Module& module);

}  // namespace refcl::compiler::passes
