// The transformations, in the order in which pipeline.cpp applies them. Each has a file of its name.
// All throw std::runtime_error for a program that cannot be made to run.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>

#include "compiler/abi/region.hpp"
#include "compiler/specialization.hpp"
#include "compiler/vectorize/shape.hpp"

namespace llvm {
class BasicBlock;
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace refcl::compiler {
struct Kernel;
namespace vectorize {
struct Request;
}
}  // namespace refcl::compiler

namespace refcl::compiler::passes {

class Optimizer;

// program_variables.cpp: a program becomes one object for each kernel, and one for the variables that they share.
// Each function takes a module fresh from its bitcode, which may be loaded lazily, and leaves one part of it.
void keep_kernel(llvm::Module& module, llvm::Function& kernel);
void keep_program_variables(llvm::Module& module, unsigned gap = 0);  // leaves that many bytes free after each
// Leaves these kernels and what they reach. For them, keep_kernel then takes the result in place of the whole program.
void keep_excerpt(llvm::Module& module, llvm::ArrayRef<llvm::Function*> kernels);

// Turns images, samplers and events into pointers, and replaces the intrinsics that look inside them.
void lower_handles(llvm::Module& module);

// Makes a spir64 module one for the machine. Types keep their layout, and pointers their address spaces.
void retarget(llvm::Module& module, const llvm::TargetMachine& machine);

// Takes away what would let the optimizer turn a common mistake into a fault or into missing code. Small variables
// start as zero, or with `poisons_variables` all start with a pattern that no program would hope for.
void drop_assumptions(llvm::Module& module, bool poisons_variables = false);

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
// Vector code makes a call for each lane, so it is allowed to grow more.
void inline_calls(llvm::Function& item, Optimizer& optimizer, bool is_wide);

// Replaces the intrinsics that identify the work-item with the item function's parameters.
void bind_work_item(llvm::Function& item, unsigned sub_group_size);

// specialize.cpp: puts in what is known of the refcl_group's fields, and for the item function of its ids too.
void specialize_fields(llvm::Function& function, const Specialization& known);
void specialize(llvm::Function& item, const Specialization& known);

// Adds in the narrow type where a sum is widened only to be cut again.
void narrow_sums(llvm::Function& function);

// Moves private variables that are large, or live across a barrier, to refcl_group::private_memory.
// Returns false if the work-items must then take turns, because they share one copy of a variable.
bool place_private_variables(llvm::Function& item, abi::KernelLayout& layout, bool is_wide);

using SavedShapes = llvm::DenseMap<const llvm::Value*, vectorize::Shape>;
SavedShapes shapes_at_barriers(llvm::Function& item);

struct Regions {
  unsigned count = 1;
  bool is_unanimous = true;  // all work-items of a group are sure to go from each region to the same next one
};

// Makes the item function run one region (see abi/region.hpp) and return the next. Its entry block then branches to
// the regions in their order, if there are several.
Regions cut_regions(llvm::Function& item, abi::KernelLayout& layout, const SavedShapes& shapes);

// Replaces the item function with abi::kRegionTable and its functions, in the form that the request names.
// Returns abi::KernelLayout::may_lose_to_scalar.
bool build_regions(llvm::Function& item, const Regions& regions, const vectorize::Request& request,
                   Optimizer& optimizer);

// Those functions, for the region that begins at `start`. This one takes any span of work-items.
llvm::Function& loop_over_items(llvm::Function& item, const llvm::BasicBlock& start);

struct Tiles {
  llvm::Function* function;
  bool may_lose_to_scalar;
};

// loop_over_tiles.cpp: these take only whole groups. The second gives nothing where scalar code is better. It passes
// any other span on to `scalar`, which it needs unless the regions are unanimous.
llvm::Function& loop_over_group(llvm::Function& item, const llvm::BasicBlock& start, const Specialization& groups);
std::optional<Tiles> loop_over_tiles(llvm::Function& item, const llvm::BasicBlock& start,
                                     const vectorize::Request& request, llvm::Function* scalar);

void lower_local_atomics(llvm::Function& function);

}  // namespace refcl::compiler::passes
