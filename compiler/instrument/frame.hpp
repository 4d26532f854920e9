// One function while it is being instrumented, and the pieces of code that all checks are made of.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/instrument/catalog.hpp"
#include "compiler/ir/hooks.hpp"

namespace refcl::compiler::instrument {

using Builder = llvm::IRBuilder<>;
using Values = llvm::SmallVector<llvm::Value*, 3>;

// Room in the kernel's frame for the abi::check::Object of each variable that a pointer may outlive. The pointer still
// leads to that after the variable's function has returned.
struct LastingObjects {
  // Once all functions have taken theirs.
  void allocate() const;

  llvm::AllocaInst* table = nullptr;
  unsigned count = 0;
};

class Frame {
 public:
  // Any function but the kernel has the parameters that `Signatures` adds.
  Frame(llvm::Function& function, bool is_kernel, const Checks& checks, Catalog& catalog, LastingObjects* lasting);

  // At the end of a block that runs before the function's own code.
  Builder setup() const { return Builder(setup_end_); }
  llvm::AllocaInst* add_variable(llvm::Type* type, llvm::Align alignment) const;

  llvm::Value* site(Operation operation, const llvm::Instruction& instruction) const;

  // The arguments are converted to the hook's types. A report is a call that is rarely made.
  llvm::CallInst* call(Builder& builder, const Hook& hook, llvm::ArrayRef<llvm::Value*> arguments) const;
  llvm::CallInst* report(Builder& builder, const Hook& hook, llvm::ArrayRef<llvm::Value*> arguments) const;

  llvm::Function& function;
  const bool is_kernel;
  const Checks& checks;
  Catalog& catalog;
  llvm::Value* group;
  llvm::Value* item;
  llvm::Value* position;
  llvm::Value* control;           // the marks of the branches that led to the call
  LastingObjects* const lasting;  // null if no pointer outlives a function
  llvm::Value* lasting_table;

  // What one step leaves for a later one.
  llvm::DenseMap<const llvm::CallInst*, llvm::Value*> callee_positions;
  llvm::DenseMap<const llvm::Value*, llvm::CallInst*> second_results;  // loads of what these calls have stored

 private:
  llvm::Instruction* setup_end_;
};

// Emits one of two pieces of code, or both behind a branch, and returns their results. The builder goes on after them.
Values either(Builder& builder, llvm::Value* condition, llvm::function_ref<Values()> likely,
              llvm::function_ref<Values()> unlikely);
void unless(Builder& builder, llvm::Value* condition, llvm::function_ref<void()> unlikely);

}  // namespace refcl::compiler::instrument
