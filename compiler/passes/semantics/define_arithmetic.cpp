// Defines each operation whose result LLVM leaves to the processor or to the optimizer.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <cmath>

#include "compiler/passes/semantics/passes.hpp"

namespace refcl::compiler::passes {
namespace {

void replace(llvm::Instruction& old, llvm::Value* value) {
  old.replaceAllUsesWith(value);
  old.eraseFromParent();
}

// Dividing by 1 instead, of -x for x / -1, gives x / 0 = x, x % 0 = 0, MIN / -1 = MIN and MIN % -1 = 0.
// The tests look at the divisor alone, which is often the same in all work-items.
void guard_division(llvm::Instruction& division, bool is_signed) {
  const auto* known = llvm::dyn_cast<llvm::Constant>(division.getOperand(1));
  if (known != nullptr && known->getType()->isVectorTy()) known = known->getSplatValue();
  if (llvm::isa_and_nonnull<llvm::ConstantInt>(known) && !known->isNullValue() && !known->isAllOnesValue()) return;

  llvm::IRBuilder<> builder(&division);
  llvm::Type* type = division.getType();
  // Frozen, so that the test and the division see the same value even if it is poison.
  llvm::Value* divisor = builder.CreateFreeze(division.getOperand(1));
  llvm::Value* is_minus_one = builder.CreateICmpEQ(divisor, llvm::Constant::getAllOnesValue(type));
  llvm::Value* may_trap = builder.CreateIsNull(divisor);
  if (is_signed) may_trap = builder.CreateOr(may_trap, is_minus_one);
  division.setOperand(1, builder.CreateSelect(may_trap, llvm::ConstantInt::get(type, 1), divisor));
  if (division.getOpcode() != llvm::Instruction::SDiv) return;
  llvm::Value* dividend = division.getOperand(0);
  division.setOperand(0, builder.CreateSelect(is_minus_one, builder.CreateNeg(dividend), dividend));
}

// Out of range, the result is the implementation's to define (OpenCL C, "Out-of-Range Behavior and Saturated
// Conversions"). It saturates, and NaN gives 0. LLVM's own saturating intrinsics take vectors apart on x86.
void saturate_conversion(llvm::Instruction& conversion, bool is_signed) {
  llvm::IRBuilder<> builder(&conversion);
  llvm::Value* source = conversion.getOperand(0);
  if (source->getType()->getScalarType()->isHalfTy()) {
    source = builder.CreateFPExt(source, source->getType()->getWithNewType(builder.getFloatTy()));
  }
  llvm::Type* type = conversion.getType();
  const unsigned bits = type->getScalarSizeInBits();
  const double bound = std::ldexp(1.0, static_cast<int>(is_signed ? bits - 1 : bits));
  const auto real = [&](double value) { return llvm::ConstantFP::get(source->getType(), value); };

  llvm::Value* result = is_signed ? builder.CreateFPToSI(source, type) : builder.CreateFPToUI(source, type);
  const auto unless = [&](llvm::Value* condition, const llvm::APInt& value) {
    result = builder.CreateSelect(condition, llvm::ConstantInt::get(type, value), result);
  };
  if (is_signed) {
    unless(builder.CreateFCmpOLT(source, real(-bound)), llvm::APInt::getSignedMinValue(bits));
    unless(builder.CreateFCmpOGE(source, real(bound)), llvm::APInt::getSignedMaxValue(bits));
    unless(builder.CreateFCmpUNO(source, source), llvm::APInt::getZero(bits));
  } else {
    unless(builder.CreateFCmpULT(source, real(0)), llvm::APInt::getZero(bits));
    unless(builder.CreateFCmpOGE(source, real(bound)), llvm::APInt::getMaxValue(bits));
  }
  replace(conversion, result);
}

void fuse(llvm::IntrinsicInst& call) {
  llvm::IRBuilder<> builder(&call);
  replace(call, builder.CreateFMA(call.getArgOperand(0), call.getArgOperand(1), call.getArgOperand(2)));
}

void define_call(llvm::IntrinsicInst& call) {
  switch (call.getIntrinsicID()) {
    case llvm::Intrinsic::fma:
    case llvm::Intrinsic::fmuladd: return fuse(call);
    case llvm::Intrinsic::fptosi_sat: return saturate_conversion(call, true);
    case llvm::Intrinsic::fptoui_sat: return saturate_conversion(call, false);
    default: return;
  }
}

void define(llvm::Instruction& instruction) {
  if (llvm::isa<llvm::FPMathOperator>(instruction)) {
    instruction.copyFastMathFlags(llvm::FastMathFlags());
    instruction.setMetadata(llvm::LLVMContext::MD_fpmath, nullptr);
  }
  switch (instruction.getOpcode()) {
    case llvm::Instruction::SDiv:
    case llvm::Instruction::SRem: return guard_division(instruction, true);
    case llvm::Instruction::UDiv:
    case llvm::Instruction::URem: return guard_division(instruction, false);
    case llvm::Instruction::FPToSI: return saturate_conversion(instruction, true);
    case llvm::Instruction::FPToUI: return saturate_conversion(instruction, false);
    default:
      if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) define_call(*call);
  }
}

}  // namespace

void define_arithmetic(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) define(instruction);
  }
}

}  // namespace refcl::compiler::passes
