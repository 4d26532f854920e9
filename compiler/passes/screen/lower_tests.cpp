// All tests of a function share the block that stops the kernel.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/ir/screen_calls.hpp"
#include "compiler/passes/screen/passes.hpp"

namespace refcl::compiler::passes {
namespace {

void lower_in(llvm::Function& function) {
  llvm::SmallVector<llvm::CallInst*> tests;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (screen::is_test(instruction)) tests.push_back(llvm::cast<llvm::CallInst>(&instruction));
  }
  llvm::IRBuilder<> builder(function.getContext());
  llvm::DenseMap<llvm::Value*, llvm::BasicBlock*> stops;  // by the value of the refcl_group's address
  // Backwards, because splitting a block moves all that follows.
  for (llvm::CallInst* test : llvm::reverse(tests)) {
    llvm::BasicBlock*& stop = stops[test->getArgOperand(0)];
    if (stop == nullptr) {
      stop = llvm::BasicBlock::Create(function.getContext(), "stop", &function);
      builder.SetInsertPoint(stop);
      call_hook(builder, screen_hook::stop, test->getArgOperand(0), {})->setDoesNotReturn();
      builder.CreateUnreachable();
    }
    llvm::BasicBlock* before = test->getParent();
    llvm::BasicBlock* after = before->splitBasicBlock(test);
    before->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(before);
    builder.CreateCondBr(builder.CreateFreeze(test->getArgOperand(screen::kCondition)), after, stop,
                         llvm::MDBuilder(function.getContext()).createLikelyBranchWeights());
    test->eraseFromParent();
  }
}

}  // namespace

void lower_tests(llvm::Module& module) {
  for (llvm::Function& function : module) lower_in(function);
}

}  // namespace refcl::compiler::passes
