// Spreads "may differ between work-items" from the ids and from memory, along data and control dependences.
#include "compiler/passes/regions/uniformity.hpp"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/ir/item_function.hpp"

namespace refcl::compiler::passes {
namespace {

// Work-items run one after another, so two that load from one address may see different values.
bool varies_by_itself(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::AllocaInst>(instruction)) return true;
  if (!instruction.mayReadFromMemory() || is_launch_constant(instruction)) return false;
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
  return load == nullptr || !load->isSimple() || load->getPointerAddressSpace() != spir::kConstant;
}

}  // namespace

Uniformity::Uniformity(llvm::Function& item, const Barriers& barriers) {
  llvm::SmallVector<const llvm::Value*> pending;
  const auto vary = [&](const llvm::Value& value) {
    if (varying_.insert(&value).second) pending.push_back(&value);
  };

  const llvm::PostDominatorTree post_dominators(item);
  const Blocks before_barriers = blocks_before(llvm::SmallVector<const llvm::BasicBlock*>(barriers.blocks()));
  const auto part_ways = [&](const llvm::BasicBlock* block) {
    // Work-items that go where no barrier can follow do not count.
    llvm::SmallVector<const llvm::BasicBlock*> ways;
    for (const llvm::BasicBlock* way : llvm::successors(block)) {
      if (before_barriers.contains(way)) ways.push_back(way);
    }
    if (!ways.empty() && ways.size() < llvm::succ_size(block)) may_return_early_ = true;
    if (llvm::all_equal(ways)) return;
    const llvm::BasicBlock* join = post_dominators.getNode(block)->getIDom()->getBlock();
    for (const llvm::BasicBlock* apart : blocks_after(ways, [&](const auto* other) { return other == join; })) {
      if (apart == join) {
        for (const llvm::PHINode& phi : join->phis()) vary(phi);
      } else {
        if (barriers.contains(apart)) in_lockstep_ = false;
        for (const llvm::Instruction& instruction : *apart) vary(instruction);
      }
    }
  };

  for (const Parameter id : {kIdX, kIdY, kIdZ, kLinearId}) vary(*item.getArg(id));
  for (const llvm::Instruction& instruction : llvm::instructions(item)) {
    if (varies_by_itself(instruction)) vary(instruction);
  }
  while (in_lockstep_ && !pending.empty()) {
    const llvm::Value* value = pending.pop_back_val();
    for (const llvm::User* user : value->users()) vary(*user);
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (instruction != nullptr && instruction->isTerminator()) part_ways(instruction->getParent());
  }
}

}  // namespace refcl::compiler::passes
