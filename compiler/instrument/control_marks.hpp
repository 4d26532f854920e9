// Follows marks through control flow.
//
// From a branch on a marked value to the block where its paths join, all that is stored or merged gets those marks.
// The objects that either path may write are steered by them, because a store that is skipped leaves no trace.
#pragma once

#include <llvm/IR/ValueHandle.h>

#include "compiler/instrument/provenance.hpp"

namespace refcl::compiler::instrument {

class ControlMarks {
 public:
  // Before any check has changed the function's control flow. Does nothing unless marks are tracked.
  explicit ControlMarks(const Frame& frame);

  // Those of all the branches whose paths have not yet joined, in callers too.
  llvm::Value* current(Builder& builder) const;

  // Before one of the function's own branches, whose condition has these marks.
  void branch(Builder& builder, Provenance& provenance, llvm::Instruction& terminator, llvm::Value* marks);

 private:
  struct Region {
    llvm::AllocaInst* added = nullptr;  // the marks to take back at the join; null if the paths never join
    llvm::SmallVector<llvm::WeakTrackingVH> objects;
    bool writes_anywhere = false;
  };
  class Survey;

  llvm::AllocaInst* add_join(llvm::BasicBlock& join);

  const Frame& frame_;
  llvm::AllocaInst* current_ = nullptr;
  llvm::DenseMap<const llvm::Instruction*, Region> regions_;
};

// Makes what a loop leaves behind pass through a phi, where it gets the marks of the branch that ended the loop.
void close_loops(llvm::Function& function);

// Clang leaves a scope through a switch whose default cannot be reached. That path would never join the others.
void close_scope_exits(llvm::Function& function);

}  // namespace refcl::compiler::instrument
