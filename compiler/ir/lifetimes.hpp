// The markers by which Clang says when a private variable is alive.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/IntrinsicInst.h>

namespace refcl::compiler {

inline llvm::SmallVector<llvm::Instruction*> lifetime_markers(llvm::AllocaInst& variable, llvm::Intrinsic::ID kind) {
  llvm::SmallVector<llvm::Instruction*> markers;
  for (llvm::User* user : variable.users()) {
    auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user);
    if (marker != nullptr && marker->getIntrinsicID() == kind) markers.push_back(marker);
  }
  return markers;
}

// Empty if the variable's lifetime is not marked.
inline llvm::SmallVector<llvm::Instruction*> lifetime_starts(llvm::AllocaInst& variable) {
  return lifetime_markers(variable, llvm::Intrinsic::lifetime_start);
}

}  // namespace refcl::compiler
