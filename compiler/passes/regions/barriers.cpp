// Finds barriers, and the values that are live at them.
#include "compiler/passes/regions/barriers.hpp"

#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/ir/item_function.hpp"

namespace refcl::compiler::passes {
namespace {

template <class Neighbours>
Blocks flood(llvm::ArrayRef<const llvm::BasicBlock*> starts, BlockFilter stops, Neighbours neighbours) {
  Blocks reached;
  llvm::SmallVector<const llvm::BasicBlock*> pending(starts);
  while (!pending.empty()) {
    const llvm::BasicBlock* block = pending.pop_back_val();
    if (reached.insert(block).second && !(stops && stops(block))) llvm::append_range(pending, neighbours(block));
  }
  return reached;
}

llvm::BasicBlock* isolate(llvm::Instruction& barrier) {
  barrier.getParent()->splitBasicBlock(barrier.getNextNode(), "after_barrier");
  return barrier.getParent()->splitBasicBlock(&barrier, "barrier");
}

}  // namespace

llvm::SmallVector<const llvm::BasicBlock*> blocks_using(const llvm::Instruction& value) {
  llvm::SmallVector<const llvm::BasicBlock*> blocks;
  for (const llvm::Use& use : value.uses()) {
    const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
    blocks.push_back(phi != nullptr ? phi->getIncomingBlock(use) : user->getParent());
  }
  return blocks;
}

Blocks blocks_after(llvm::ArrayRef<const llvm::BasicBlock*> starts, BlockFilter stops) {
  return flood(starts, stops, [](const llvm::BasicBlock* block) { return llvm::successors(block); });
}

Blocks blocks_before(llvm::ArrayRef<const llvm::BasicBlock*> starts, BlockFilter stops) {
  return flood(starts, stops, [](const llvm::BasicBlock* block) { return llvm::predecessors(block); });
}

Barriers::Barriers(llvm::Function& item) {
  llvm::EliminateUnreachableBlocks(item);
  llvm::SmallVector<llvm::Instruction*> calls;
  const auto collect = [&](auto is_wanted) {
    for (llvm::Instruction& instruction : llvm::instructions(item)) {
      if (is_wanted(instruction)) calls.push_back(&instruction);
    }
  };
  collect(is_work_group_barrier);
  work_group_count_ = calls.size();
  collect(is_sub_group_barrier);
  for (llvm::Instruction* call : calls) blocks_.push_back(isolate(*call));
  for (unsigned index = 0; index < blocks_.size(); ++index) indices_[blocks_[index]] = index;
}

llvm::SmallVector<unsigned> Barriers::crossed_by(const llvm::Instruction& value) const {
  return among(blocks_before(blocks_using(value), [&](const auto* block) { return block == value.getParent(); }));
}

llvm::SmallVector<unsigned> Barriers::last_between(const llvm::Instruction& value,
                                                   llvm::ArrayRef<const llvm::BasicBlock*> blocks) const {
  return among(blocks_before(blocks, [&](const auto* block) { return block == value.getParent() || contains(block); }));
}

llvm::SmallVector<unsigned> Barriers::next_from(const llvm::BasicBlock* block) const {
  return among(blocks_after(block, [&](const llvm::BasicBlock* other) { return contains(other); }));
}

llvm::SmallVector<unsigned> Barriers::among(const Blocks& blocks) const {
  llvm::SmallVector<unsigned> found;
  for (const llvm::BasicBlock* block : blocks) {
    if (const auto entry = indices_.find(block); entry != indices_.end()) found.push_back(entry->second);
  }
  llvm::sort(found);
  return found;
}

}  // namespace refcl::compiler::passes
