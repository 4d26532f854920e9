// Where bounds are all that is checked, a bad access goes to a dummy address, so that a good one needs no branch.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>

namespace refcl::compiler {

// The start of the names of the variables that take such accesses.
inline constexpr llvm::StringLiteral kDummyPrefix = "refcl.discarded.";

inline bool is_dummy(const llvm::Value* pointer) {
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(pointer->stripPointerCasts());
  return variable != nullptr && variable->getName().starts_with(kDummyPrefix);
}

// The vectorizer knows a redirection by its odds. One of the two addresses is a dummy.
inline llvm::Value* select_address(llvm::IRBuilder<>& builder, llvm::Value* condition, llvm::Value* if_true,
                                   llvm::Value* if_false) {
  llvm::Value* address = builder.CreateSelect(condition, if_true, if_false);
  if (auto* selection = llvm::dyn_cast<llvm::SelectInst>(address); selection != nullptr && address != if_true) {
    llvm::MDBuilder odds(builder.getContext());
    selection->setMetadata(llvm::LLVMContext::MD_prof,
                           is_dummy(if_false) ? odds.createLikelyBranchWeights() : odds.createUnlikelyBranchWeights());
  }
  return address;
}

}  // namespace refcl::compiler
