// What the parts of `vary` share: calls of the hooks of abi/variation.hpp, and the record of those that were made.
#pragma once

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/abi/variation.hpp"
#include "compiler/ir/builtins.hpp"

namespace refcl::compiler::instrument {

using builtins::row_of;

struct VariationHooks {
  explicit VariationHooks(llvm::Module& module) : module(module), builder(module.getContext()) {}

  llvm::CallInst* call(llvm::StringRef name, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments = {}) {
    const auto types = llvm::map_to_vector(arguments, [](llvm::Value* argument) { return argument->getType(); });
    return builder.CreateCall(module.getOrInsertFunction(name, llvm::FunctionType::get(result, types, false)),
                              arguments);
  }

  // Of a hook that cannot reach the kernel's memory. It keeps its constants, so that a tile can share the call.
  llvm::CallInst* call_apart(llvm::StringRef name, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments = {}) {
    llvm::CallInst* made = call(name, result, arguments);
    llvm::Function& hook = *made->getCalledFunction();
    hook.setOnlyAccessesInaccessibleMemory();
    hook.setDoesNotThrow();
    hook.addFnAttr(llvm::Attribute::NoMerge);
    return made;
  }

  void place_after(llvm::Instruction& instruction) {
    builder.SetInsertPoint(instruction.getNextNode());
    builder.SetCurrentDebugLocation(instruction.getDebugLoc());
  }

  bool has(abi::variation::Operation operation) const { return (operations & bit(operation)) != 0; }

  llvm::Module& module;
  llvm::IRBuilder<> builder;
  std::uint32_t operations = 0;
};

// vary.cpp has the order of these.
void vary_arithmetic(VariationHooks& hooks, bool is_relaxed);

}  // namespace refcl::compiler::instrument
