// The product of two halves is exact in float. The sum is rounded to odd there, so that only the second rounding counts
// (Boldo and Melquiond, 2008). The way through double is right too, but x86 narrows a double by a call for each lane.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/passes/lower/passes.hpp"

namespace refcl::compiler::passes {
namespace {

llvm::Value* fuse_halves(llvm::CallInst& call) {
  llvm::IRBuilder<> builder(&call);
  llvm::Type* real = call.getType()->getWithNewType(builder.getFloatTy());
  llvm::Type* integer = real->getWithNewType(builder.getInt32Ty());
  const auto operand = [&](unsigned index) { return builder.CreateFPExt(call.getArgOperand(index), real); };
  llvm::Value* factor = operand(0);
  llvm::Value* product = builder.CreateFMul(factor, operand(1));
  llvm::Value* addend = operand(2);
  llvm::Value* sum = builder.CreateFAdd(product, addend);
  // Knuth's TwoSum. The error is NaN unless the sum is finite.
  llvm::Value* part = builder.CreateFSub(sum, product);
  llvm::Value* lost = builder.CreateFSub(product, builder.CreateFSub(sum, part));
  llvm::Value* error = builder.CreateFAdd(lost, builder.CreateFSub(addend, part));
  llvm::Value* bits = builder.CreateBitCast(sum, integer);
  llvm::Value* is_too_large = builder.CreateLShr(builder.CreateXor(bits, builder.CreateBitCast(error, integer)), 31);
  llvm::Value* odd = builder.CreateOr(builder.CreateSub(bits, is_too_large), 1);
  llvm::Value* is_inexact = builder.CreateFCmpONE(error, llvm::ConstantFP::getZero(real));
  return builder.CreateFPTrunc(builder.CreateBitCast(builder.CreateSelect(is_inexact, odd, bits), real),
                               call.getType());
}

}  // namespace

void lower_half_fma(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.getIntrinsicID() != llvm::Intrinsic::fma || !function.getReturnType()->getScalarType()->isHalfTy())
      continue;
    for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
      auto& call = llvm::cast<llvm::CallInst>(*user);
      call.replaceAllUsesWith(fuse_halves(call));
      call.eraseFromParent();
    }
  }
}

}  // namespace refcl::compiler::passes
