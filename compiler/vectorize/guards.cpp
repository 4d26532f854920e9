// Computes a row's first lane as a scalar, and the conditions on which shape.cpp's guesses about the others are true.
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/vectorize/instructions.hpp"
#include "compiler/vectorize/wide_code.hpp"

namespace refcl::compiler::vectorize {
namespace {

using Predicate = llvm::CmpInst::Predicate;

// The operand that has a stride, from its first lane to its last.
class Span {
 public:
  Span(WideCode& code, llvm::Value* operand, unsigned row)
      : builder_(code.builder), stride_(code.shape(operand).stride), first_(code.base(operand, row)) {
    length_ = llvm::ConstantInt::getSigned(first_->getType(), stride_ * (code.tile.width - 1));
    last_ = builder_.CreateAdd(first_, length_);
  }

  llvm::Value* does_not_wrap(bool is_signed) const {
    return builder_.CreateICmp(is_signed ? Predicate::ICMP_SLE : Predicate::ICMP_ULE, least(), greatest());
  }

  // Whether min or max, which takes its first operand when the predicate holds, would take this in every lane.
  llvm::Value* is_taken(Predicate predicate, llvm::Value* bound) const {
    llvm::Value* nearest = llvm::ICmpInst::isLT(predicate) ? greatest() : least();
    return builder_.CreateAnd(does_not_wrap(llvm::CmpInst::isSigned(predicate)),
                              builder_.CreateICmp(llvm::CmpInst::getNonStrictPredicate(predicate), nearest, bound));
  }

  llvm::Value* is_on_one_side(Predicate predicate, llvm::Value* bound) const {
    if (llvm::CmpInst::isEquality(predicate))
      return builder_.CreateICmpUGT(builder_.CreateSub(bound, least()), builder_.CreateSub(greatest(), least()));
    llvm::Value* agree = builder_.CreateICmpEQ(builder_.CreateICmp(predicate, first_, bound),
                                               builder_.CreateICmp(predicate, last_, bound));
    return builder_.CreateAnd(does_not_wrap(llvm::CmpInst::isSigned(predicate)), agree);
  }

  // Whether the bits lie below the stride, or above all in which two lanes differ. Then the lowest of the latter is
  // worth more than first ^ last.
  llvm::Value* keeps(llvm::Value* bits) const {
    bits = builder_.CreateAnd(bits, builder_.CreateNot(number(bits_below_stride(stride_))));
    llvm::Value* below = builder_.CreateAnd(builder_.CreateNot(bits), builder_.CreateSub(bits, number(1)));
    return builder_.CreateICmpULE(builder_.CreateXor(first_, last_), below);
  }

  llvm::Value* has_one_quotient(const llvm::Instruction& division, llvm::Value* divisor) const {
    const bool is_signed =
        division.getOpcode() == llvm::Instruction::SDiv || division.getOpcode() == llvm::Instruction::SRem;
    llvm::Value* rest = builder_.CreateBinOp(is_signed ? llvm::Instruction::SRem : llvm::Instruction::URem, first_,
                                             harmless_divisor(builder_, division, first_, divisor));
    llvm::Value* fits = builder_.CreateICmpULT(builder_.CreateAdd(rest, length_), divisor);
    llvm::Value* holds = builder_.CreateAnd(does_not_wrap(is_signed), fits);
    return is_signed ? builder_.CreateAnd(holds, builder_.CreateIsNotNeg(builder_.CreateOr(first_, divisor))) : holds;
  }

 private:
  llvm::Value* least() const { return stride_ > 0 ? first_ : last_; }
  llvm::Value* greatest() const { return stride_ > 0 ? last_ : first_; }
  llvm::Value* number(std::uint64_t value) const { return llvm::ConstantInt::get(first_->getType(), value); }

  Builder& builder_;
  const std::int64_t stride_;
  llvm::Value* const first_;
  llvm::Value* length_;
  llvm::Value* last_;
};

bool is_disjoint(const llvm::Instruction& instruction) {
  const auto* bits = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&instruction);
  return bits != nullptr && bits->isDisjoint();
}

// A selection has the stride of its likely side, unless both sides have the same.
llvm::Value* takes_expected_side(WideCode& code, llvm::SelectInst& selection, unsigned row) {
  const auto shape_of = [&](const llvm::Value* value) { return code.shape(value); };
  if (has_stride_either_way(selection, shape_of)) return code.builder.getTrue();
  llvm::Value* condition = code.base(selection.getCondition(), row);
  return likely_side(selection, shape_of).value_or(true) ? condition : code.builder.CreateNot(condition);
}

// What the instruction adds to its operands' conditions.
llvm::Value* own_condition(WideCode& code, llvm::Instruction& instruction, unsigned row) {
  Builder& builder = code.builder;
  if (auto* selection = llvm::dyn_cast<llvm::SelectInst>(&instruction))
    return takes_expected_side(code, *selection, row);
  const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&instruction);
  const auto* extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&instruction);
  const bool extends = llvm::isa<llvm::SExtInst, llvm::ZExtInst>(instruction);
  const bool is_shift = instruction.isShift() && instruction.getOpcode() != llvm::Instruction::Shl;
  const bool is_logic = instruction.isBitwiseLogicOp() && !is_disjoint(instruction);
  const bool has_unknown_factor =
      instruction.getOpcode() == llvm::Instruction::Mul && !llvm::isa<llvm::ConstantInt>(instruction.getOperand(1));
  if (!has_unknown_factor && comparison == nullptr && extreme == nullptr && !extends && !is_shift && !is_logic &&
      !instruction.isIntDivRem())
    return builder.getTrue();

  const unsigned moving = !extends && code.shape(instruction.getOperand(0)).stride == 0 ? 1 : 0;
  if (code.shape(instruction.getOperand(moving)).stride == 0) return builder.getTrue();
  const Span span(code, instruction.getOperand(moving), row);
  if (extends) return span.does_not_wrap(llvm::isa<llvm::SExtInst>(instruction));

  llvm::Value* other = code.base(instruction.getOperand(1 - moving), row);
  const std::int64_t stride = code.shape(&instruction).stride;
  if (comparison != nullptr)
    return span.is_on_one_side(moving == 0 ? comparison->getPredicate() : comparison->getSwappedPredicate(), other);
  if (extreme != nullptr) return span.is_taken(extreme->getPredicate(), other);
  if (has_unknown_factor) return builder.CreateICmpEQ(other, llvm::ConstantInt::get(other->getType(), 1));
  if (instruction.isIntDivRem()) return span.has_one_quotient(instruction, other);
  if (is_shift && stride != 0) return span.does_not_wrap(instruction.isArithmeticShift());
  if (is_shift) return span.keeps(builder.CreateShl(llvm::Constant::getAllOnesValue(other->getType()), other));
  if (stride == -code.shape(instruction.getOperand(moving)).stride) return builder.getTrue();  // a complement
  const bool lets_through = instruction.getOpcode() == llvm::Instruction::And && stride != 0;
  return span.keeps(lets_through ? builder.CreateNot(other) : other);
}

}  // namespace

// The operands are those of a lane that may be inactive, which the kernel's own tests would have kept from here.
llvm::Value* harmless_divisor(Builder& builder, const llvm::Instruction& division, llvm::Value* dividend,
                              llvm::Value* divisor) {
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(division.getOperand(1));
  if (known != nullptr && !known->isZero() && !known->isMinusOne()) return divisor;
  llvm::Type* type = divisor->getType();
  divisor = builder.CreateFreeze(divisor);
  llvm::Value* would_trap = builder.CreateIsNull(divisor);
  if (division.getOpcode() == llvm::Instruction::SDiv || division.getOpcode() == llvm::Instruction::SRem) {
    llvm::Value* least = llvm::ConstantInt::get(type, llvm::APInt::getSignedMinValue(type->getScalarSizeInBits()));
    llvm::Value* overflows = builder.CreateAnd(builder.CreateICmpEQ(builder.CreateFreeze(dividend), least),
                                               builder.CreateICmpEQ(divisor, llvm::Constant::getAllOnesValue(type)));
    would_trap = builder.CreateOr(would_trap, overflows);
  }
  return builder.CreateSelect(would_trap, llvm::ConstantInt::get(type, 1), divisor);
}

void emit_base(WideCode& code, llvm::Instruction& instruction, unsigned row) {
  const Shape shape = code.shape(&instruction);
  llvm::Instruction* copy = is_disjoint(instruction) && !shape.is_same_in_row()
                                ? llvm::BinaryOperator::CreateAdd(instruction.getOperand(0), instruction.getOperand(1))
                                : instruction.clone();
  llvm::Value* guard = code.builder.getTrue();
  for (llvm::Use& operand : copy->operands()) {
    // The side that a selection does not take may be poison, which must not decide for the rest.
    llvm::Value* holds = code.guard(operand, row);
    const bool may_be_unused = llvm::isa<llvm::SelectInst>(instruction) && code.shape(operand).is_guarded();
    guard = code.both(guard, may_be_unused ? code.builder.CreateFreeze(holds) : holds);
    operand = code.base(operand, row);
  }
  // Flags such as `nsw` hold only for active lanes, and the first lane may be inactive.
  copy->dropPoisonGeneratingAnnotations();
  if (!shape.is_uniform()) {
    copy->dropUBImplyingAttrsAndMetadata();
    if (copy->isIntDivRem()) {
      copy->setOperand(1, harmless_divisor(code.builder, instruction, copy->getOperand(0), copy->getOperand(1)));
    }
  }
  code.builder.Insert(copy, instruction.getName());
  if (shape.is_guarded()) guard = code.both(guard, own_condition(code, instruction, row));
  code.define_base(instruction, row, copy, guard);
}

}  // namespace refcl::compiler::vectorize
