#include "compiler/ir/screen_calls.hpp"

#include <llvm/IR/Module.h>

#include <bit>

namespace refcl::compiler::screen {
namespace {

llvm::CallInst* add_test(llvm::IRBuilder<>& builder, const char* name, llvm::Value* group, llvm::Value* condition) {
  const llvm::FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, builder.getVoidTy(), group->getType(), builder.getInt1Ty());
  llvm::CallInst* test = builder.CreateCall(callee, {group, condition});
  test->setDoesNotThrow();
  test->setOnlyAccessesInaccessibleMemory();
  return test;
}

}  // namespace

void require(llvm::IRBuilder<>& builder, llvm::Value* group, llvm::Value* condition) {
  if (condition != builder.getTrue()) add_test(builder, kRequire, group, condition);
}

void expect(llvm::IRBuilder<>& builder, llvm::Value* group, llvm::Value* condition) {
  if (condition != builder.getTrue())
    add_test(builder, kExpect, group, condition)->addFnAttr(llvm::Attribute::WillReturn);
}

llvm::CallInst* call(llvm::IRBuilder<>& builder, const Hook& hook, llvm::Value* group,
                     llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::CallInst* made = call_hook(builder, hook, group, arguments);
  made->setMemoryEffects(llvm::MemoryEffects::inaccessibleMemOnly() |
                         llvm::MemoryEffects::argMemOnly(llvm::ModRefInfo::Ref));
  made->addFnAttr(llvm::Attribute::NoMerge);  // or its constants could become variables
  return made;
}

abi::screen::AccessKind kind_of(const llvm::CallInst& access) {
  const std::uint32_t bits = llvm::cast<llvm::ConstantInt>(access.getArgOperand(kKind))->getZExtValue();
  return std::bit_cast<abi::screen::AccessKind>(bits);
}

}  // namespace refcl::compiler::screen
