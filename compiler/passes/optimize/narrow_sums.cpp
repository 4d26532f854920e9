// `i += get_global_size(0)` widens an int, adds, and narrows it again. Left alone, LLVM makes the counter 64 bits wide
// and cuts it in each round, after which nothing shows that neighbours' counters stay one apart.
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
  for (llvm::Instruction& cut : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (!llvm::isa<llvm::TruncInst>(cut) || !is_sum(cut.getOperand(0))) continue;
    const auto& sum = llvm::cast<llvm::BinaryOperator>(*cut.getOperand(0));
    auto* widened = llvm::dyn_cast<llvm::Instruction>(sum.getOperand(0));
    if (!llvm::isa_and_present<llvm::SExtInst, llvm::ZExtInst>(widened) ||
        widened->getOperand(0)->getType() != cut.getType())
      continue;
    llvm::IRBuilder<> builder(&cut);
    cut.replaceAllUsesWith(builder.CreateBinOp(sum.getOpcode(), widened->getOperand(0),
                                               builder.CreateTrunc(sum.getOperand(1), cut.getType())));
    cut.eraseFromParent();
  }
}

}  // namespace refcl::compiler::passes
