// A kernel never traps: a function that would, returns zero. For the item function, that ends the work-item.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/passes/semantics/passes.hpp"

namespace refcl::compiler::passes {

void remove_traps(llvm::Function& function) {
  for (llvm::BasicBlock& block : function) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(block)) {
      const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      if (call == nullptr) continue;
      if (call->getIntrinsicID() == llvm::Intrinsic::trap) {
        llvm::changeToUnreachable(&instruction);
        break;
      }
      if (call->getIntrinsicID() == llvm::Intrinsic::debugtrap) instruction.eraseFromParent();
    }
    if (!llvm::isa<llvm::UnreachableInst>(block.getTerminator())) continue;
    block.getTerminator()->eraseFromParent();
    llvm::Type* type = function.getReturnType();
    llvm::ReturnInst::Create(function.getContext(), type->isVoidTy() ? nullptr : llvm::Constant::getNullValue(type),
                             &block);
  }
}

}  // namespace refcl::compiler::passes
