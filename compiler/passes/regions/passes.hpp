// The passes that cut a kernel at its barriers and loop over work-items in each region. Each has a file of its name.
// All throw std::runtime_error for a program that cannot be made to run.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <optional>

#include "compiler/abi/region.hpp"
#include "compiler/specialization.hpp"
#include "compiler/vectorize/shape.hpp"

namespace llvm {
class BasicBlock;
class Function;
}  // namespace llvm

namespace refcl::compiler::vectorize {
struct Request;
}

namespace refcl::compiler::passes {

class Optimizer;

// Moves private variables that are large, or live across a barrier, to refcl_group::private_memory.
// Returns false if the work-items must then take turns, because they share one copy of a variable.
bool place_private_variables(llvm::Function& item, abi::KernelLayout& layout, bool is_wide);

using SavedShapes = llvm::DenseMap<const llvm::Value*, vectorize::Shape>;
SavedShapes shapes_at_barriers(llvm::Function& item);

struct Regions {
  unsigned count = 1;
  bool is_convergent = true;  // all work-items of a group are sure to go from each region to the same next one
};

// Makes the item function run one region (see abi/region.hpp) and return the next. Its entry block then branches to
// the regions in their order, if there are several.
Regions cut_regions(llvm::Function& item, abi::KernelLayout& layout, const SavedShapes& shapes);

// Replaces the item function with abi::kRegionTable and its functions, in the form that the request names.
// Notes in the layout what kind of vector code they have.
void build_regions(llvm::Function& item, abi::KernelLayout& layout, const Regions& regions,
                   const vectorize::Request& request, Optimizer& optimizer);

// Those functions, for the region that begins at `start`. This one takes any span of work-items.
llvm::Function& loop_over_items(llvm::Function& item, const llvm::BasicBlock& start);

struct Tiles {
  llvm::Function* function;
  bool may_lose_to_scalar;
  abi::LongSide long_side;
};

// loop_over_tiles.cpp: these take only whole groups. The second gives nothing where scalar code is better. It passes
// any other span on to `scalar`, which it needs unless Regions::is_convergent.
llvm::Function& loop_over_group(llvm::Function& item, const llvm::BasicBlock& start, const Specialization& groups);
std::optional<Tiles> loop_over_tiles(llvm::Function& item, const llvm::BasicBlock& start,
                                     const vectorize::Request& request, llvm::Function* scalar);

}  // namespace refcl::compiler::passes
