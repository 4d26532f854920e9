// Gives each mask a wide form with 32-bit lanes, does all logic on those, and tests their signs where a mask is needed.
#include "compiler/vectorize/widen_masks.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/vectorize/leaves.hpp"

namespace refcl::compiler::vectorize {
namespace {

bool is_mask(const llvm::Value* value) {
  return value->getType()->isVectorTy() && value->getType()->isIntOrIntVectorTy(1);
}

bool is_logic(const llvm::Instruction& instruction) {
  return is_mask(&instruction) &&
         (instruction.isBitwiseLogicOp() || llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::FreezeInst>(instruction));
}

class MaskWidener {
 public:
  MaskWidener(llvm::Function& function, const Simd& simd)
      : builder_(function.getContext()), entry_(function.getEntryBlock()), simd_(simd) {}

  void visit(llvm::Instruction& instruction) {
    builder_.SetInsertPoint(&instruction);
    if (is_logic(instruction)) {
      llvm::Value* result = repeat(instruction);
      wide_masks_[&instruction] = result;
      replaced_.push_back(&instruction);
    } else if (!reduce(instruction)) {
      for (llvm::Use& operand : instruction.operands()) {
        const auto* source = llvm::dyn_cast<llvm::Instruction>(operand);
        if (source == nullptr || !is_mask(source)) continue;
        if (is_logic(*source) || source->getParent() != instruction.getParent())
          operand = builder_.CreateIsNeg(wide_mask(operand));
      }
    }
  }

  void finish() {
    for (llvm::Instruction* old : replaced_) {
      const auto* phi = llvm::dyn_cast<llvm::PHINode>(old);
      if (phi == nullptr) continue;
      for (const auto [value, block] : llvm::zip(phi->incoming_values(), phi->blocks())) {
        llvm::Value* incoming = wide_mask(value);
        llvm::cast<llvm::PHINode>(wide_masks_[phi])->addIncoming(incoming, block);
      }
    }
    for (llvm::Instruction* old : replaced_) old->dropAllReferences();
    for (llvm::Instruction* old : replaced_) old->eraseFromParent();
  }

 private:
  llvm::Type* wide_type(const llvm::Value* mask) { return mask->getType()->getWithNewType(builder_.getInt32Ty()); }

  // A wide mask is never poison, so that plain AND and OR can stand for the selections that stop poison.
  llvm::Value* wide_mask(llvm::Value* mask) {
    if (llvm::isa<llvm::UndefValue>(mask)) return llvm::Constant::getNullValue(wide_type(mask));
    llvm::Value*& known = wide_masks_[mask];
    if (known != nullptr) return known;
    // Not every constant folds, and one that does not needs a place before all its uses.
    auto* source = llvm::dyn_cast<llvm::Instruction>(mask);
    Builder after(source != nullptr ? source->getNextNode() : &*entry_.getFirstNonPHIOrDbgOrAlloca());
    known = after.CreateSExt(mask, wide_type(mask));
    if (!llvm::isa<llvm::Constant>(known) || !llvm::isGuaranteedNotToBeUndefOrPoison(known)) {
      known = after.CreateFreeze(known);
    }
    return known;
  }

  llvm::Value* repeat(llvm::Instruction& logic) {
    using llvm::PatternMatch::m_AllOnes, llvm::PatternMatch::m_Zero, llvm::PatternMatch::match;
    if (llvm::isa<llvm::PHINode>(logic)) return builder_.CreatePHI(wide_type(&logic), logic.getNumOperands());
    Leaves operands;
    for (llvm::Value* operand : logic.operand_values())
      operands.push_back(is_mask(operand) ? wide_mask(operand) : operand);
    if (llvm::isa<llvm::FreezeInst>(logic)) return operands[0];
    if (const auto* binary = llvm::dyn_cast<llvm::BinaryOperator>(&logic)) {
      return builder_.CreateBinOp(binary->getOpcode(), operands[0], operands[1]);
    }
    if (!is_mask(logic.getOperand(0))) return builder_.CreateSelect(operands[0], operands[1], operands[2]);
    if (match(operands[2], m_Zero())) return builder_.CreateAnd(operands[0], operands[1]);
    if (match(operands[1], m_AllOnes())) return builder_.CreateOr(operands[0], operands[2]);
    return builder_.CreateSelect(builder_.CreateIsNeg(operands[0]), operands[1], operands[2]);
  }

  // "Any lane" and "all lanes" fold a mask into one register first.
  bool reduce(llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    const bool is_any = call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::vector_reduce_or;
    const bool is_all = call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::vector_reduce_and;
    if ((!is_any && !is_all) || !is_mask(call->getOperand(0))) return false;
    llvm::Value* lanes = wide_mask(call->getOperand(0));
    unsigned count = llvm::cast<llvm::FixedVectorType>(lanes->getType())->getNumElements();
    while (count > simd_.words() && count % 2 == 0) {
      count /= 2;
      llvm::Value* low = slice(builder_, lanes, 0, count);
      lanes = builder_.CreateBinOp(is_any ? llvm::Instruction::Or : llvm::Instruction::And, low,
                                   slice(builder_, lanes, count, count));
    }
    llvm::Value* signs = builder_.CreateIsNeg(lanes);
    instruction.replaceAllUsesWith(is_any ? builder_.CreateOrReduce(signs) : builder_.CreateAndReduce(signs));
    replaced_.push_back(&instruction);
    return true;
  }

  Builder builder_;
  llvm::BasicBlock& entry_;
  const Simd& simd_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> wide_masks_;
  llvm::SmallVector<llvm::Instruction*> replaced_;
};

}  // namespace

void widen_masks(llvm::Function& function, const Simd& simd) {
  if (simd.has_mask_registers) return;
  llvm::EliminateUnreachableBlocks(function);
  llvm::SmallVector<llvm::Instruction*> instructions;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
    for (llvm::Instruction& instruction : *block) instructions.push_back(&instruction);
  }
  MaskWidener widener(function, simd);
  for (llvm::Instruction* instruction : instructions) widener.visit(*instruction);
  widener.finish();
}

}  // namespace refcl::compiler::vectorize
