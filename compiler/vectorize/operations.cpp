// The vector forms of instructions that act on no memory. None can trap, so they also run in inactive lanes.
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/vectorize/wide_code.hpp"

namespace refcl::compiler::vectorize {
namespace {

bool is_fixed_operand(const llvm::CallInst& call, unsigned index) {
  return llvm::isVectorIntrinsicWithScalarOpAtArg(call.getIntrinsicID(), index, nullptr);
}

bool is_integer_reduction(llvm::Intrinsic::ID id) {
  return llvm::is_contained({llvm::Intrinsic::vector_reduce_add, llvm::Intrinsic::vector_reduce_and,
                             llvm::Intrinsic::vector_reduce_or, llvm::Intrinsic::vector_reduce_xor},
                            id);
}

bool call_has_vector_form(const llvm::CallInst& call, const Divergence& divergence) {
  if (is_integer_reduction(call.getIntrinsicID())) return true;
  if (llvm::isa<llvm::WithOverflowInst>(call)) return leaf_count(call.getType()) == 2;
  return llvm::isTriviallyVectorizable(call.getIntrinsicID()) && leaf_count(call.getType()) == 1 &&
         llvm::all_of(call.args(), [&](const llvm::Use& operand) {
           return !is_fixed_operand(call, operand.getOperandNo()) || divergence.shape(operand).is_uniform();
         });
}

class Operation {
 public:
  Operation(WideCode& code, llvm::Instruction& instruction, unsigned row)
      : code_(code), builder_(code.builder), instruction_(instruction), row_(row) {}

  Leaves widen() {
    llvm::Type* type = instruction_.getType();
    switch (instruction_.getOpcode()) {
      case llvm::Instruction::BitCast: return recast(builder_, operand(0), type->getScalarType(), leaf_count(type));
      case llvm::Instruction::ExtractElement: return {operand(0)[index(1)]};
      case llvm::Instruction::InsertElement: return replace(index(2));
      case llvm::Instruction::ExtractValue: {
        const unsigned first = first_member(llvm::cast<llvm::ExtractValueInst>(instruction_).getIndices());
        const Leaves whole = operand(0);
        return Leaves(llvm::ArrayRef(whole).slice(first, leaf_count(type)));
      }
      case llvm::Instruction::InsertValue:
        return replace(first_member(llvm::cast<llvm::InsertValueInst>(instruction_).getIndices()));
      case llvm::Instruction::GetElementPtr: return {address()};
      case llvm::Instruction::Call:
        if (const auto* checked = llvm::dyn_cast<llvm::WithOverflowInst>(&instruction_)) return with_overflow(*checked);
        return {call(llvm::cast<llvm::CallInst>(instruction_))};
      case llvm::Instruction::Select: return select();
      default: return each_leaf();
    }
  }

 private:
  Leaves operand(unsigned index) { return code_.leaves(instruction_.getOperand(index), row_); }

  // Where LLVM allows a scalar among vectors.
  llvm::Value* scalar_or_vector(llvm::Value* value) {
    return code_.shape(value).is_same_in_row() ? code_.base(value, row_) : code_.vector(value, row_);
  }

  unsigned index(unsigned operand) const {
    return llvm::cast<llvm::ConstantInt>(instruction_.getOperand(operand))->getZExtValue();
  }

  unsigned first_member(llvm::ArrayRef<unsigned> indices) const {
    return first_leaf(instruction_.getOperand(0)->getType(), indices);
  }

  Leaves replace(unsigned first) {
    Leaves whole = operand(0);
    llvm::copy(operand(1), whole.begin() + first);
    return whole;
  }

  llvm::Value* address() {
    auto& original = llvm::cast<llvm::GetElementPtrInst>(instruction_);
    Leaves indices;
    for (llvm::Value* index : original.indices()) indices.push_back(scalar_or_vector(index));
    return builder_.CreateGEP(original.getSourceElementType(), scalar_or_vector(original.getPointerOperand()), indices);
  }

  // A scalar condition would become a branch.
  Leaves select() {
    const Leaves conditions = operand(0);
    Leaves results = operand(1);
    const Leaves others = operand(2);
    for (unsigned leaf = 0; leaf < results.size(); ++leaf) {
      results[leaf] = builder_.CreateSelect(conditions[leaf % conditions.size()], results[leaf], others[leaf]);
    }
    return results;
  }

  Leaves each_leaf() {
    Leaves results = operand(0);
    const Leaves second = instruction_.getNumOperands() == 2 ? operand(1) : results;
    for (auto [result, other] : llvm::zip_equal(results, second)) result = one_leaf(result, other);
    return results;
  }

  llvm::Value* one_leaf(llvm::Value* left, llvm::Value* right) {
    if (instruction_.isIntDivRem()) return divide(code_, instruction_, left, right);
    if (const auto* binary = llvm::dyn_cast<llvm::BinaryOperator>(&instruction_)) {
      return builder_.CreateBinOp(binary->getOpcode(), left, right);
    }
    if (const auto* comparison = llvm::dyn_cast<llvm::CmpInst>(&instruction_)) {
      return builder_.CreateCmp(comparison->getPredicate(), left, right);
    }
    if (const auto* cast = llvm::dyn_cast<llvm::CastInst>(&instruction_)) {
      return builder_.CreateCast(cast->getOpcode(), left, code_.wide(cast->getType()->getScalarType()));
    }
    return llvm::isa<llvm::FreezeInst>(instruction_) ? builder_.CreateFreeze(left) : builder_.CreateFNeg(left);
  }

  Leaves with_overflow(const llvm::WithOverflowInst& original) {
    llvm::Value* both =
        builder_.CreateBinaryIntrinsic(original.getIntrinsicID(), operand(0).front(), operand(1).front());
    return {builder_.CreateExtractValue(both, 0), builder_.CreateExtractValue(both, 1)};
  }

  llvm::Value* call(llvm::CallInst& original) {
    const llvm::Intrinsic::ID id = original.getIntrinsicID();
    if (is_integer_reduction(id)) {
      const auto operation = static_cast<llvm::Instruction::BinaryOps>(llvm::getArithmeticReductionInstruction(id));
      const Leaves components = operand(0);
      llvm::Value* result = components.front();
      for (llvm::Value* next : llvm::drop_begin(components)) result = builder_.CreateBinOp(operation, result, next);
      return result;
    }
    Leaves operands;
    for (const llvm::Use& argument : original.args()) {
      const bool is_fixed = is_fixed_operand(original, argument.getOperandNo());
      operands.push_back(is_fixed ? code_.base(argument, row_) : code_.vector(argument, row_));
    }
    return builder_.CreateIntrinsic(code_.wide(original.getType()), id, operands);
  }

  WideCode& code_;
  Builder& builder_;
  llvm::Instruction& instruction_;
  const unsigned row_;
};

}  // namespace

bool has_vector_form(const llvm::Instruction& instruction, const Divergence& divergence) {
  const std::uint64_t leaves = leaf_count(instruction.getType());
  const auto is_component = [&](unsigned operand) {
    const auto* index = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(operand));
    return index != nullptr && index->getValue().ult(leaf_count(instruction.getOperand(0)->getType()));
  };
  switch (instruction.getOpcode()) {
    case llvm::Instruction::Call: return call_has_vector_form(llvm::cast<llvm::CallInst>(instruction), divergence);
    case llvm::Instruction::ExtractElement: return is_component(1);
    case llvm::Instruction::InsertElement: return is_component(2);
    case llvm::Instruction::GetElementPtr: return leaves == 1;
    case llvm::Instruction::BitCast: {
      const std::uint64_t before = leaf_count(instruction.getOperand(0)->getType());
      return std::max(before, leaves) % std::min(before, leaves) == 0;
    }
    default:
      return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::CmpInst, llvm::SelectInst,
                       llvm::FreezeInst, llvm::ExtractValueInst, llvm::InsertValueInst>(instruction);
  }
}

Leaves widen_operation(WideCode& code, llvm::Instruction& instruction, unsigned row) {
  return Operation(code, instruction, row).widen();
}

}  // namespace refcl::compiler::vectorize
