// Brings loops into LLVM's canonical forms.
#include "compiler/vectorize/structure.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace refcl::compiler::vectorize {

Structure::Structure(llvm::Function& function, Ids ids)
    : function_(function), ids_(std::move(ids)), dominators_(function), loops_(dominators_) {}

std::unique_ptr<Structure> Structure::of(llvm::Function& function, Ids ids) {
  llvm::EliminateUnreachableBlocks(function);
  auto structure = std::make_unique<Structure>(function, std::move(ids));
  llvm::LoopInfo& loops = structure->loops_;
  llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function);
  if (llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, loops)) return nullptr;

  for (llvm::Loop* loop : llvm::to_vector(loops)) {
    llvm::simplifyLoop(loop, &structure->dominators_, &loops, nullptr, nullptr, nullptr, false);
  }
  for (llvm::Loop* loop : loops) llvm::formLCSSARecursively(*loop, structure->dominators_, &loops, nullptr);
  structure->tree_.emplace(function, loops);
  return structure;
}

}  // namespace refcl::compiler::vectorize
