// Text that has been printed would come again from the exact checker. And the iterations of a loop with two entries
// are not counted, so the screen could take one work-item's second arrival at a barrier for another's first.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/abi/printf.hpp"
#include "compiler/ir/screen_calls.hpp"
#include "compiler/passes/screen/passes.hpp"

namespace refcl::compiler::passes {
namespace {

bool is_irreducible(llvm::Function& function) {
  if (function.isDeclaration()) return false;
  const llvm::DominatorTree dominators(function);
  llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function);
  return llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, llvm::LoopInfo(dominators));
}

// Their first argument is the refcl_group.
void stop_at_calls(llvm::Function* callee) {
  if (callee == nullptr) return;
  for (llvm::User* user : llvm::make_early_inc_range(callee->users())) {
    auto& call = llvm::cast<llvm::CallInst>(*user);
    llvm::IRBuilder<> builder(&call);
    screen::require(builder, call.getArgOperand(0), builder.getFalse());
    if (!call.use_empty()) call.replaceAllUsesWith(llvm::Constant::getNullValue(call.getType()));
    call.eraseFromParent();
  }
  callee->eraseFromParent();
}

}  // namespace

void stop_where_unscreenable(llvm::Module& module) {
  for (const char* name : {abi::kPrintfFunction, abi::kAssertionFunction}) stop_at_calls(module.getFunction(name));
  llvm::Function* arrive = module.getFunction(screen_hook::arrive.symbol);
  if (arrive != nullptr && llvm::any_of(module, is_irreducible)) stop_at_calls(arrive);
}

}  // namespace refcl::compiler::passes
