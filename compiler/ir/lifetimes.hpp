// The markers by which Clang says when a private variable is alive.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/IntrinsicInst.h>

namespace refcl::compiler {

// Empty if the variable's lifetime is not marked.
inline llvm::SmallVector<llvm::Instruction*> lifetime_starts(llvm::AllocaInst& variable) {
  llvm::SmallVector<llvm::Instruction*> starts;
  for (llvm::User* user : variable.users()) {
    auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user);
    if (marker != nullptr && marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start) starts.push_back(marker);
  }
  return starts;
}

}  // namespace refcl::compiler
