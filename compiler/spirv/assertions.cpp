#include "compiler/spirv/assertions.hpp"

#include <llvm/IR/IRBuilder.h>

#include "compiler/abi/printf.hpp"
#include "compiler/ir/spir.hpp"

namespace refcl::compiler::spirv {
namespace {

enum Parameter { kExpression, kFile, kLine, kFunction, kGlobalId, kLocalId = kGlobalId + 3, kCount = kLocalId + 3 };

bool has_signature(const llvm::Function& function) {
  return function.getReturnType()->isVoidTy() && function.arg_size() == kCount &&
         llvm::all_of(function.args(), [](const llvm::Argument& argument) {
           const unsigned index = argument.getArgNo();
           if (index != kLine && index < kGlobalId) return argument.getType()->isPointerTy();
           return argument.getType()->isIntegerTy(index == kLine ? 32 : 64);
         });
}

}  // namespace

void report_failed_assertions(llvm::Module& module) {
  llvm::Function* function = module.getFunction("__devicelib_assert_fail");
  if (function == nullptr || !has_signature(*function)) return;
  // Each module has its own, so that a library's definition neither clashes with it nor replaces it.
  function->deleteBody();
  function->setLinkage(llvm::GlobalValue::InternalLinkage);

  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", function));
  llvm::Value* format = builder.CreateGlobalString("%s:%d: assertion '%s' failed in work-item (%lu, %lu, %lu)",
                                                   abi::kAssertionFormat, spir::kConstant);
  llvm::FunctionCallee printf =
      module.getOrInsertFunction("printf", llvm::FunctionType::get(builder.getInt32Ty(), format->getType(), true));
  llvm::cast<llvm::Function>(printf.getCallee())->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  const auto given = [&](unsigned index) { return function->getArg(index); };
  llvm::CallInst* call = builder.CreateCall(printf, {format, given(kFile), given(kLine), given(kExpression),
                                                     given(kGlobalId), given(kGlobalId + 1), given(kGlobalId + 2)});
  call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  builder.CreateRetVoid();
}

}  // namespace refcl::compiler::spirv
