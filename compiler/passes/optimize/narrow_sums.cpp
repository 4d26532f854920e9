// `i += get_global_size(0)` widens an int, adds, and narrows it again. Left alone, LLVM makes the counter 64 bits wide
// and truncates it in each iteration, after which nothing shows that neighbours' counters stay one apart.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/passes/optimize/passes.hpp"

namespace refcl::compiler::passes {
namespace {

bool is_sum(const llvm::Value* value) {
  const auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(value);
  return operation != nullptr &&
         (operation->getOpcode() == llvm::Instruction::Add || operation->getOpcode() == llvm::Instruction::Sub);
}

}  // namespace

void narrow_sums(llvm::Function& function) {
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
