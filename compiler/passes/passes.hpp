// The transformations, in the order in which pipeline.cpp applies them. Each has a file of its name.
// All throw std::runtime_error for a program that cannot be made to run.
#pragma once

#include <vector>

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

class Optimizer;

// program_variables.cpp: a program becomes one object for each kernel, and one for the variables that they share.
// Either function takes a module fresh from its bitcode, which may be loaded lazily, and leaves one part of it.
void keep_kernel(llvm::Module& module, llvm::Function& kernel);
void keep_program_variables(llvm::Module& module);

// Turns images, samplers and events into pointers, and replaces the intrinsics that look inside them.
void lower_handles(llvm::Module& module);

// Makes a spir64 module one for the machine. Types keep their layout, and pointers their address spaces.
void retarget(llvm::Module& module, const llvm::TargetMachine& machine);

// Takes away what would let the optimizer turn a common mistake into a fault or into missing code.
void drop_assumptions(llvm::Module& module);

// Makes a function return wherever it would trap or run off its end.
void remove_traps(llvm::Function& function);

// Gives arithmetic one result for all operands, on every CPU and however it is optimized.
void define_arithmetic(llvm::Module& module);

// Turns printf into a call of abi::PrintfFunction.
void lower_printf(llvm::Module& module);

// Moves `local` variables to refcl_group::local_variables.
void place_local_variables(llvm::Module& module, abi::KernelLayout& layout);

// Makes the item function (see item_function.hpp), which unpacks the arguments and calls the kernel.
llvm::Function& wrap_kernel(llvm::Function& kernel, const Kernel& description);

// Inlines every function that needs its work-item or much stack, and others while the code stays in proportion.
void inline_calls(llvm::Function& item, Optimizer& optimizer);

// Replaces the intrinsics that identify the work-item with the item function's parameters.
void bind_work_item(llvm::Function& item, unsigned sub_group_size);

// Moves private variables that are large, or live across a barrier, to refcl_group::private_memory.
void place_private_variables(llvm::Function& item, abi::KernelLayout& layout);

// Makes the item function run one region (see abi/region.hpp) and return the next. Its entry block then branches to
// the regions in their order, if there are several. Returns the number of regions.
unsigned cut_regions(llvm::Function& item, abi::KernelLayout& layout);

// Replaces the item function with abi::kRegionTable and its functions, which loop over work-items. Returns those.
std::vector<llvm::Function*> loop_over_items(llvm::Function& item, unsigned region_count);

}  // namespace refcl::compiler::passes
