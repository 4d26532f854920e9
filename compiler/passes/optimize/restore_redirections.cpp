// After the branch that reports one bad access, LLVM makes a phi of the next selection on the same condition. That
// hides the address's shape from the vectorizer, and must be saved at barriers where a selection is computed again.
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/ir/redirection.hpp"
#include "compiler/passes/optimize/passes.hpp"

namespace refcl::compiler::passes {

void restore_redirections(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  for (llvm::BasicBlock& block : function) {
    llvm::BasicBlock* if_true = nullptr;
    llvm::BasicBlock* if_false = nullptr;
    llvm::BranchInst* branch = block.phis().empty() ? nullptr : llvm::GetIfCondition(&block, if_true, if_false);
    if (branch == nullptr) continue;
    const auto is_known = [&](const llvm::Value* value) { return dominators.dominates(value, branch); };
    for (llvm::PHINode& phi : llvm::make_early_inc_range(block.phis())) {
      if (llvm::none_of(phi.incoming_values(), is_dummy) || !llvm::all_of(phi.incoming_values(), is_known)) continue;
      llvm::IRBuilder<> builder(branch);
      phi.replaceAllUsesWith(select_address(builder, branch->getCondition(), phi.getIncomingValueForBlock(if_true),
                                            phi.getIncomingValueForBlock(if_false)));
      phi.eraseFromParent();
    }
  }
}

}  // namespace refcl::compiler::passes
