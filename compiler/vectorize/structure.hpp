// A function in the form that the vectorizer's analyses need, with those that depend on control flow alone.
#pragma once

#include <llvm/IR/Dominators.h>

#include <memory>

#include "compiler/vectorize/divergence.hpp"

namespace refcl::compiler::vectorize {

// Whatever tile is chosen later, what has a stride in it has one in this.
inline constexpr Tile kSmallestTile = {.width = 4, .rows = 2};

// The parameters that grow by one from each lane to the next, and from each row to the next.
struct Ids {
  llvm::SmallVector<const llvm::Value*, 2> columns;
  llvm::SmallVector<const llvm::Value*, 2> rows;
};

class Structure {
 public:
  // Gives each loop one way in, one way back, and phis for the values that leave it.
  // Null if a cycle has several entries.
  static std::unique_ptr<Structure> of(llvm::Function& function, Ids ids);

  Structure(llvm::Function& function, Ids ids);

  // It holds until an instruction changes, and the structure until a branch does.
  Divergence divergence(const Tile& tile) const { return {*tree_, tile, ids_.columns, ids_.rows}; }

  llvm::Function& function() const { return function_; }
  const llvm::LoopInfo& loops() const { return loops_; }

 private:
  llvm::Function& function_;
  const Ids ids_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::optional<ControlTree> tree_;
};

// expose_strides.cpp: rewrites index arithmetic so that more addresses have a stride, and fewer need a guard.
void expose_strides(const Structure& structure);

}  // namespace refcl::compiler::vectorize
