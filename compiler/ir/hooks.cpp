#include "compiler/ir/hooks.hpp"

#include <llvm/IR/Module.h>

namespace refcl::compiler {
namespace {

llvm::Value* convert(llvm::IRBuilder<>& builder, llvm::Value* value, llvm::Type* type) {
  if (type->isPointerTy()) return builder.CreateAddrSpaceCast(value, type);
  if (value->getType()->isPointerTy()) return builder.CreatePtrToInt(value, type);
  return type->isIntegerTy() ? builder.CreateZExtOrTrunc(value, type) : value;
}

}  // namespace

llvm::CallInst* call_hook(llvm::IRBuilder<>& builder, const Hook& hook, llvm::Value* group,
                          llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::LLVMContext& context = builder.getContext();
  llvm::FunctionType* type = hook.type(context);
  llvm::SmallVector<llvm::Value*> converted = {group};
  for (const auto [argument, parameter] : llvm::zip_equal(arguments, type->params().drop_front())) {
    converted.push_back(convert(builder, argument, parameter));
  }
  llvm::CallInst* call =
      builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(hook.symbol, type), converted);
  call->setDoesNotThrow();
  for (const auto [index, parameter] : llvm::enumerate(type->params())) {
    if (!parameter->isPointerTy()) continue;
    call->addParamAttr(index, llvm::Attribute::getWithCaptureInfo(context, llvm::CaptureInfo::none()));
  }
  return call;
}

bool is_call_of(const llvm::Instruction& instruction, llvm::StringRef symbol) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call != nullptr && call->getCalledOperand()->getName() == symbol;
}

}  // namespace refcl::compiler
