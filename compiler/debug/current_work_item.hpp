// The call by which any function finds its abi::WorkItem.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace refcl::compiler::debug {

inline llvm::Value* current_work_item(llvm::IRBuilder<>& builder) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(module.getOrInsertFunction("__refcl_current_work_item", builder.getPtrTy()));
}

}  // namespace refcl::compiler::debug
