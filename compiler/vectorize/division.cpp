// x86 divides only scalar integers, so vectors of them go through floating point. The results are exact.
#include <llvm/Analysis/VectorUtils.h>

#include "compiler/vectorize/wide_code.hpp"

namespace refcl::compiler::vectorize {
namespace {

class Division {
 public:
  Division(WideCode& code, llvm::Type* type, bool is_signed)
      : code_(code), builder_(code.builder), type_(type), is_signed_(is_signed) {}

  // With enough precision, a quotient never rounds up to the next integer. Nor does one that is slightly too large,
  // which a product with the reciprocal must be, or it could fall short of a whole quotient.
  llvm::Value* of_short(llvm::Value* dividend, llvm::Value* divisor) {
    const bool has_reciprocal = llvm::getSplatValue(divisor) != nullptr && type_->getScalarSizeInBits() > 16;
    llvm::Type* real = code_.wide(type_->getScalarSizeInBits() > 16 ? builder_.getDoubleTy() : builder_.getFloatTy());
    llvm::Value* numerator = to_real(dividend, real, is_signed_);
    llvm::Value* quotient = has_reciprocal
                                ? builder_.CreateFMul(numerator, divide_real(1 + 0x1p-45, divisor, is_signed_))
                                : builder_.CreateFDiv(numerator, to_real(divisor, real, is_signed_));
    return is_signed_ ? builder_.CreateFPToSI(quotient, type_) : builder_.CreateFPToUI(quotient, type_);
  }

  llvm::Value* of_long(llvm::Value* dividend, llvm::Value* divisor) {
    if (!is_signed_) return of_magnitudes(dividend, divisor);
    llvm::Value* top = magnitude(dividend);
    llvm::Value* quotient = of_magnitudes(top, magnitude(divisor));
    llvm::Value* is_negative = builder_.CreateIsNeg(builder_.CreateXor(dividend, divisor));
    return builder_.CreateSelect(is_negative, builder_.CreateNeg(quotient), quotient);
  }

 private:
  llvm::Value* to_real(llvm::Value* integer, llvm::Type* real, bool is_signed) {
    return is_signed ? builder_.CreateSIToFP(integer, real) : builder_.CreateUIToFP(integer, real);
  }

  llvm::Value* magnitude(llvm::Value* integers) {
    if (llvm::Value* same = llvm::getSplatValue(integers)) return code_.splat(absolute(same));
    return absolute(integers);
  }

  llvm::Value* absolute(llvm::Value* value) {
    return builder_.CreateBinaryIntrinsic(llvm::Intrinsic::abs, value, builder_.getFalse());
  }

  // As a scalar if it can be, which then leaves the loops.
  llvm::Value* divide_real(double numerator, llvm::Value* divisor, bool is_signed) {
    llvm::Value* same = llvm::getSplatValue(divisor);
    llvm::Type* real =
        same != nullptr ? builder_.getDoubleTy() : static_cast<llvm::Type*>(code_.wide(builder_.getDoubleTy()));
    llvm::Value* quotient = builder_.CreateFDiv(llvm::ConstantFP::get(real, numerator),
                                                to_real(same != nullptr ? same : divisor, real, is_signed));
    return same != nullptr ? code_.splat(quotient) : quotient;
  }

  // An estimate has four roundings of 2^-53, so with this reciprocal it is too small, by a part in 2^49 at most. The
  // first leaves under 2^16 divisors, and the second under two.
  llvm::Value* of_magnitudes(llvm::Value* rest, llvm::Value* divisor) {
    llvm::Value* reciprocal = divide_real(1 - 0x1p-50, divisor, false);
    const auto take_estimate = [&] {
      llvm::Value* product = builder_.CreateFMul(builder_.CreateUIToFP(rest, reciprocal->getType()), reciprocal);
      llvm::Value* estimate = builder_.CreateFPToUI(product, type_);
      rest = builder_.CreateSub(rest, builder_.CreateMul(estimate, divisor));
      return estimate;
    };
    llvm::Value* first = take_estimate();
    llvm::Value* quotient = builder_.CreateAdd(first, take_estimate());
    return builder_.CreateAdd(quotient, builder_.CreateZExt(builder_.CreateICmpUGE(rest, divisor), type_));
  }

  WideCode& code_;
  Builder& builder_;
  llvm::Type* const type_;
  const bool is_signed_;
};

}  // namespace

llvm::Value* divide(WideCode& code, const llvm::Instruction& division, llvm::Value* dividend, llvm::Value* divisor) {
  Builder& builder = code.builder;
  const auto operation = llvm::cast<llvm::BinaryOperator>(division).getOpcode();
  const unsigned bits = dividend->getType()->getScalarSizeInBits();
  // LLVM multiplies or shifts instead where it can. Only AVX-512 converts vectors of long.
  const auto* known = llvm::dyn_cast_or_null<llvm::ConstantInt>(llvm::getSplatValue(divisor));
  const bool is_left_to_llvm =
      bits <= 32 ? llvm::isa<llvm::Constant>(divisor)
                 : bits != 64 || !code.simd.has_mask_registers || (known != nullptr && known->getValue().isPowerOf2());
  if (is_left_to_llvm)
    return builder.CreateBinOp(operation, dividend, harmless_divisor(builder, division, dividend, divisor));
  Division quotients(code, dividend->getType(),
                     operation == llvm::Instruction::SDiv || operation == llvm::Instruction::SRem);
  llvm::Value* quotient = bits == 64 ? quotients.of_long(dividend, divisor) : quotients.of_short(dividend, divisor);
  if (operation == llvm::Instruction::SDiv || operation == llvm::Instruction::UDiv) return quotient;
  return builder.CreateSub(dividend, builder.CreateMul(quotient, divisor));
}

}  // namespace refcl::compiler::vectorize
