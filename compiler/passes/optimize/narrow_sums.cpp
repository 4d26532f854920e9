// `i += get_global_size(0)` widens an int, adds, and narrows it again. Left alone, LLVM makes the counter 64 bits wide
// and truncates it in each iteration, after which nothing shows that neighbours' counters stay one apart.
// Optimized SPIR-V comes with that done, so it is undone first.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/passes/optimize/passes.hpp"

namespace refcl::compiler::passes {
namespace {

bool is_sum(const llvm::Value* value) {
  const auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(value);
  return operation != nullptr &&
         (operation->getOpcode() == llvm::Instruction::Add || operation->getOpcode() == llvm::Instruction::Sub);
}

// The counter that the value extends from its low 32 bits, or null.
llvm::Value* extended_counter(llvm::Value* value) {
  using namespace llvm::PatternMatch;
  llvm::Value* wide = nullptr;
  const bool extends = match(value, m_And(m_Value(wide), m_SpecificInt(UINT32_MAX))) ||
                       match(value, m_AShr(m_Shl(m_Value(wide), m_SpecificInt(32)), m_SpecificInt(32)));
  return extends ? wide : nullptr;
}

bool uses_only_low_half(llvm::User* user) {
  using namespace llvm::PatternMatch;
  return extended_counter(user) != nullptr || match(user, m_Shl(m_Value(), m_SpecificInt(32))) ||
         (llvm::isa<llvm::TruncInst>(user) && user->getType()->isIntegerTy(32));
}

// What the value adds to the counter, or null.
llvm::Value* step_of(llvm::Value* value, const llvm::PHINode& counter) {
  const auto* sum = llvm::dyn_cast<llvm::BinaryOperator>(value);
  if (sum == nullptr || sum->getOpcode() != llvm::Instruction::Add) return nullptr;
  if (extended_counter(sum->getOperand(0)) == &counter) return sum->getOperand(1);
  return extended_counter(sum->getOperand(1)) == &counter ? sum->getOperand(0) : nullptr;
}

void narrow_counter(llvm::PHINode& wide) {
  if (!wide.getType()->isIntegerTy(64) || wide.getNumIncomingValues() != 2 ||
      wide.getIncomingBlock(0) == wide.getIncomingBlock(1) || !llvm::all_of(wide.users(), uses_only_low_half) ||
      llvm::none_of(wide.incoming_values(), [&](llvm::Value* value) { return step_of(value, wide) != nullptr; })) {
    return;
  }
  llvm::IRBuilder<> builder(&wide);
  llvm::Type* type = builder.getInt32Ty();
  llvm::PHINode* narrow = builder.CreatePHI(type, 2);
  for (const auto [value, from] : llvm::zip(wide.incoming_values(), wide.blocks())) {
    builder.SetInsertPoint(from->getTerminator());
    llvm::Value* step = step_of(value, wide);
    narrow->addIncoming(
        step != nullptr ? builder.CreateAdd(narrow, builder.CreateTrunc(step, type)) : builder.CreateTrunc(value, type),
        from);
  }
  for (llvm::User* user : wide.users()) llvm::cast<llvm::Instruction>(user)->dropPoisonGeneratingFlags();
  builder.SetInsertPoint(wide.getParent()->getFirstInsertionPt());
  wide.replaceAllUsesWith(builder.CreateZExt(narrow, wide.getType()));
  wide.eraseFromParent();
}

}  // namespace

void narrow_sums(llvm::Function& function) {
  for (llvm::BasicBlock& block : function) {
    for (llvm::PHINode& phi : llvm::make_early_inc_range(block.phis())) narrow_counter(phi);
  }
  for (llvm::Instruction& truncation : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (!llvm::isa<llvm::TruncInst>(truncation) || !is_sum(truncation.getOperand(0))) continue;
    const auto& sum = llvm::cast<llvm::BinaryOperator>(*truncation.getOperand(0));
    auto* widened = llvm::dyn_cast<llvm::Instruction>(sum.getOperand(0));
    if (!llvm::isa_and_present<llvm::SExtInst, llvm::ZExtInst>(widened) ||
        widened->getOperand(0)->getType() != truncation.getType())
      continue;
    llvm::IRBuilder<> builder(&truncation);
    truncation.replaceAllUsesWith(builder.CreateBinOp(sum.getOpcode(), widened->getOperand(0),
                                                      builder.CreateTrunc(sum.getOperand(1), truncation.getType())));
    truncation.eraseFromParent();
  }
}

}  // namespace refcl::compiler::passes
