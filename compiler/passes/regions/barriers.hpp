// Where an item function's barriers are, and what lives across them.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Function.h>

namespace refcl::compiler::passes {

using Blocks = llvm::SmallPtrSet<const llvm::BasicBlock*, 16>;

// A barrier has a block to itself, so every question about barriers is one about blocks.
class Barriers {
 public:
  // Splits blocks to make that so, and removes those that cannot be reached.
  explicit Barriers(llvm::Function& item);

  // The work-group barriers, then the sub-group barriers. Each block has one predecessor and one successor.
  llvm::ArrayRef<llvm::BasicBlock*> blocks() const { return blocks_; }
  unsigned work_group_count() const { return work_group_count_; }
  bool contains(const llvm::BasicBlock* block) const { return indices_.contains(block); }

  // The rest answer with indices into `blocks`, in rising order.

  // The barriers after which the value may still be used.
  llvm::SmallVector<unsigned> crossed_by(const llvm::Instruction& value) const;

  // The first barriers that a work-item can come to from the block.
  llvm::SmallVector<unsigned> next_from(const llvm::BasicBlock* block) const;

  // The last barriers that a work-item can pass between the value's definition and one of the blocks.
  llvm::SmallVector<unsigned> last_between(const llvm::Instruction& value,
                                           llvm::ArrayRef<const llvm::BasicBlock*> blocks) const;

 private:
  llvm::SmallVector<unsigned> among(const Blocks& blocks) const;

  llvm::SmallVector<llvm::BasicBlock*> blocks_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> indices_;
  unsigned work_group_count_ = 0;
};

// A phi uses its operand in the block that the operand comes from.
llvm::SmallVector<const llvm::BasicBlock*> blocks_using(const llvm::Instruction& value);

using BlockFilter = llvm::function_ref<bool(const llvm::BasicBlock*)>;

// The blocks that paths from or to `starts` go through, those included. A path ends in a block for which `stops` holds.
Blocks blocks_after(llvm::ArrayRef<const llvm::BasicBlock*> starts, BlockFilter stops = nullptr);
Blocks blocks_before(llvm::ArrayRef<const llvm::BasicBlock*> starts, BlockFilter stops = nullptr);

}  // namespace refcl::compiler::passes
