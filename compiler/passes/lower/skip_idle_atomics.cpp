// A relaxed update that changes nothing is the same as a load, and a load takes no lock and no cache line from others.
// Most updates of a minimum or a maximum are such, and so are most additions when groups merge sparse histograms.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/passes/lower/passes.hpp"

namespace refcl::compiler::passes {
namespace {

using llvm::AtomicRMWInst;

bool takes_extreme(const AtomicRMWInst& update) {
  return llvm::is_contained({AtomicRMWInst::Min, AtomicRMWInst::Max, AtomicRMWInst::UMin, AtomicRMWInst::UMax},
                            update.getOperation());
}

bool may_add_zero_unseen(const AtomicRMWInst& update) {
  return update.getOperation() == AtomicRMWInst::Add && update.use_empty() &&
         !llvm::isa<llvm::Constant>(update.getValOperand());
}

void skip_if_idle(AtomicRMWInst& update) {
  llvm::IRBuilder<> builder(&update);
  llvm::Value* operand = builder.CreateFreeze(update.getValOperand());
  llvm::LoadInst* seen = nullptr;
  if (takes_extreme(update)) {
    seen =
        builder.CreateAlignedLoad(update.getType(), update.getPointerOperand(), update.getAlign(), /*isVolatile=*/true);
    seen->setAtomic(llvm::AtomicOrdering::Monotonic);
  }
  llvm::Value* changes =
      seen != nullptr
          ? builder.CreateICmpNE(llvm::buildAtomicRMWValue(update.getOperation(), builder, seen, operand), seen)
          : builder.CreateIsNotNull(operand);
  llvm::BasicBlock* before = update.getParent();
  llvm::Instruction* end = llvm::SplitBlockAndInsertIfThen(changes, update.getIterator(), /*Unreachable=*/false);
  update.moveBefore(end->getIterator());
  if (update.use_empty()) return;
  llvm::PHINode* old = llvm::PHINode::Create(update.getType(), 2, "old", end->getSuccessor(0)->begin());
  update.replaceAllUsesWith(old);
  old->addIncoming(seen, before);
  old->addIncoming(&update, update.getParent());
}

}  // namespace

void skip_idle_atomics(llvm::Function& function) {
  llvm::SmallVector<AtomicRMWInst*> updates;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* update = llvm::dyn_cast<AtomicRMWInst>(&instruction);
    if (update != nullptr && update->getOrdering() == llvm::AtomicOrdering::Monotonic &&
        (takes_extreme(*update) || may_add_zero_unseen(*update))) {
      updates.push_back(update);
    }
  }
  for (AtomicRMWInst* update : updates) skip_if_idle(*update);
}

}  // namespace refcl::compiler::passes
