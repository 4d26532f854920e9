// A loop as the source has it: a run of blocks in Clang's order. Unlike LLVM's loops, it includes the statements before
// a `break` or a `return`, which the work-items of one iteration run together.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Function.h>

namespace refcl::compiler::passes {

class SourceLoop {
 public:
  // The blocks that a branch goes back to, from the last to the first. So inner loops come before outer ones.
  static llvm::SmallVector<llvm::BasicBlock*> headers(llvm::Function& function);

  explicit SourceLoop(llvm::BasicBlock& header);

  llvm::ArrayRef<llvm::BasicBlock*> blocks() const { return blocks_.getArrayRef(); }
  bool has_side_entry() const;

  // Those from which no way leads to another iteration. To LLVM they come after the loop.
  llvm::SmallVector<llvm::BasicBlock*> blocks_that_leave() const;

  // Adds a last block, through which each iteration ends. So does each way out that follows a block for which
  // `must_stay` holds; that keeps such blocks inside the loop for LLVM too.
  llvm::BasicBlock& add_end(llvm::function_ref<bool(const llvm::BasicBlock*)> must_stay);

 private:
  using BlockSet = llvm::SmallSetVector<llvm::BasicBlock*, 16>;

  void extend_to(const llvm::BasicBlock& last);
  void extend_to_closing_brace();
  BlockSet blocks_from(llvm::function_ref<bool(const llvm::BasicBlock*)> is_start) const;
  void keep_results_in_variables() const;

  llvm::BasicBlock& header_;
  BlockSet blocks_;
};

}  // namespace refcl::compiler::passes
