// The passes that make the work-items of a sub-group act together. Each has a file of its name.
// docs/internals/sub-groups.md explains them.
#pragma once

#include "compiler/abi/region.hpp"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace refcl::compiler::vectorize {
struct Request;
}

namespace refcl::compiler::passes {

class Optimizer;

// These two take the program as Clang made it, before the built-in library is linked in.

// Puts a sub-group barrier between any two accesses whose order lock step decides.
void add_lock_steps(llvm::Function& kernel);

// Fixes which work-items are active at each sub-group function, and lets sub-groups that wait for each other take
// turns.
void order_waits(llvm::Function& kernel, bool knows_sub_group_size);

// Whether that has found a `goto` into a loop with a wait. Masks would then give other active work-items than
// positions.
bool has_unstructured_waits(const llvm::Module& module);

// Does the work of the passes in regions/passes.hpp, if each sub-group can be a tile and so need not wait. Otherwise,
// or if nothing waits for a sub-group, it changes nothing and returns false.
bool build_sub_group_tiles(llvm::Function& item, abi::KernelLayout& layout, const vectorize::Request& request,
                           unsigned sub_group_size, Optimizer& optimizer);

// Makes each sub-group call a barrier, at which the group's scheduler does it. That adds calls of work-item intrinsics.
void lower_sub_group_calls(llvm::Module& module, unsigned sub_group_size, abi::KernelLayout& layout);

}  // namespace refcl::compiler::passes
