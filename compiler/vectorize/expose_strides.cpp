// Rewritings of index arithmetic, after which the rules of shape.cpp see more.
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/vectorize/structure.hpp"

namespace refcl::compiler::vectorize {
namespace {

// `(long)(a + b)` becomes `(long)a + (long)b` where the sum cannot overflow, down to ids that were 64 bits to start
// with.
class Extension {
 public:
  Extension(llvm::CastInst& cast, const Divergence& divergence)
      : builder_(&cast), divergence_(divergence), type_(cast.getType()) {}

  llvm::Value* of(llvm::Value* value, bool is_signed, unsigned depth = 0) {
    constexpr unsigned kDeepest = 6;
    auto* step = llvm::dyn_cast<llvm::Instruction>(value);
    const Shape shape = divergence_.shape(value);
    if (step != nullptr && shape.stride != 0 && depth < kDeepest) {
      const auto operand = [&](unsigned index) { return of(step->getOperand(index), is_signed, depth + 1); };
      const auto* bits = llvm::dyn_cast<llvm::PossiblyDisjointInst>(step);
      const bool is_sum = bits != nullptr && bits->isDisjoint();
      if (is_sum || (llvm::isa<llvm::BinaryOperator>(step) && keeps_value(*step, is_signed))) {
        llvm::Value* left = operand(0);
        const auto operation = is_sum ? llvm::Instruction::Add : llvm::cast<llvm::BinaryOperator>(step)->getOpcode();
        return builder_.CreateBinOp(operation, left, operand(1));
      }
      if (llvm::isa<llvm::TruncInst>(step) && keeps_value(*step, is_signed)) value = step->getOperand(0);
    }
    return builder_.CreateIntCast(value, type_, is_signed);
  }

  static bool keeps_value(const llvm::Instruction& step, bool is_signed) {
    if (!llvm::isa<llvm::OverflowingBinaryOperator, llvm::TruncInst>(step)) return false;
    return is_signed ? step.hasNoSignedWrap() : step.hasNoUnsignedWrap();
  }

 private:
  llvm::IRBuilder<> builder_;
  const Divergence& divergence_;
  llvm::Type* const type_;
};

void distribute_extensions(llvm::Function& function, const Divergence& divergence) {
  llvm::SmallVector<std::pair<llvm::Instruction*, llvm::WeakTrackingVH>> replacements;  // one may be another's cast
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    const Shape shape = divergence.shape(&instruction);
    if (!llvm::isa<llvm::SExtInst, llvm::ZExtInst>(instruction) || !shape.is_guarded() || shape.stride == 0) continue;
    const auto* source = llvm::dyn_cast<llvm::Instruction>(instruction.getOperand(0));
    const bool is_signed = llvm::isa<llvm::SExtInst>(instruction) ||
                           (instruction.hasNonNeg() && source != nullptr && Extension::keeps_value(*source, true));
    Extension extension(llvm::cast<llvm::CastInst>(instruction), divergence);
    replacements.emplace_back(&instruction, extension.of(instruction.getOperand(0), is_signed));
  }
  for (const auto& [cast, replacement] : replacements) {
    cast->replaceAllUsesWith(replacement);
    cast->eraseFromParent();
  }
}

// LLVM makes a saturating subtraction of `x == 0 ? 0 : x - 1`, which hides the clamp.
void expose_clamps(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (call == nullptr || call->getIntrinsicID() != llvm::Intrinsic::usub_sat) continue;
    auto* step = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(1));
    if (step == nullptr || step->getBitWidth() < 32) continue;
    llvm::IRBuilder<> builder(call);
    llvm::Value* clamped = builder.CreateBinaryIntrinsic(llvm::Intrinsic::umax, call->getArgOperand(0), step);
    call->replaceAllUsesWith(builder.CreateSub(clamped, step));
    call->eraseFromParent();
  }
}

// As a selection, the mirroring of an index at 0 has a likely side.
void expose_mirrors(llvm::Function& function, const Divergence& divergence) {
  llvm::SmallVector<llvm::Instruction*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::abs &&
        divergence.shape(call->getOperand(0)).stride != 0)
      calls.push_back(&instruction);
  }
  for (llvm::Instruction* call : calls) {
    llvm::IRBuilder<> builder(call);
    llvm::Value* index = call->getOperand(0);
    llvm::Value* mirrored = builder.CreateNeg(index);
    call->replaceAllUsesWith(builder.CreateSelect(builder.CreateIsNeg(index), mirrored, index));
    call->eraseFromParent();
  }
}

// LLVM makes `(x >> 2) & ~3` of `x / 16 * 4`, which hides that 16 neighbours have one value.
void expose_quotients(llvm::Function& function, const Divergence& divergence) {
  using namespace llvm::PatternMatch;
  llvm::SmallVector<llvm::WeakTrackingVH> old;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    llvm::Value* dividend = nullptr;
    llvm::ConstantInt* distance = nullptr;
    llvm::ConstantInt* mask = nullptr;
    if (!match(&instruction, m_And(m_Shr(m_Value(dividend), m_ConstantInt(distance)), m_ConstantInt(mask))) ||
        divergence.shape(dividend).stride == 0) {
      continue;
    }
    const unsigned scale = mask->getValue().countr_zero();
    const std::uint64_t whole = distance->getLimitedValue(mask->getBitWidth()) + scale;
    if (scale == 0 || whole >= mask->getBitWidth()) continue;
    llvm::IRBuilder<> builder(&instruction);
    const auto shift = llvm::cast<llvm::BinaryOperator>(instruction.getOperand(0))->getOpcode();
    llvm::Value* quotient = builder.CreateBinOp(shift, dividend, llvm::ConstantInt::get(mask->getType(), whole));
    old.emplace_back(instruction.getOperand(0));
    instruction.setOperand(0, builder.CreateShl(quotient, scale));
  }
  llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(old);
}

// DPC++'s loop over a rounded range counts with `more ? next : first`, and goes round only if `more`.
void drop_choices_at_latches(const llvm::LoopInfo& loops) {
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    const auto* branch = llvm::dyn_cast<llvm::BranchInst>(loop->getLoopLatch()->getTerminator());
    if (branch == nullptr || branch->isUnconditional() || branch->getSuccessor(0) == branch->getSuccessor(1)) continue;
    for (llvm::PHINode& phi : loop->getHeader()->phis()) {
      auto* choice = llvm::dyn_cast<llvm::SelectInst>(phi.getIncomingValueForBlock(branch->getParent()));
      if (choice == nullptr || choice->getCondition() != branch->getCondition()) continue;
      phi.setIncomingValueForBlock(branch->getParent(),
                                   choice->getOperand(branch->getSuccessor(0) == loop->getHeader() ? 1 : 2));
    }
  }
}

// A phi cannot be guarded. But one that only counts on from a guarded start is that start plus a uniform counter.
bool split_induction(llvm::PHINode& phi, const llvm::Loop& loop, const Divergence& divergence) {
  llvm::Value* start = phi.getIncomingValueForBlock(loop.getLoopPreheader());
  auto* next = llvm::dyn_cast<llvm::Instruction>(phi.getIncomingValueForBlock(loop.getLoopLatch()));
  if (!divergence.shape(start).is_guarded() || next == nullptr || next->getNumOperands() != 2) return false;
  const bool is_pointer = llvm::isa<llvm::GetElementPtrInst>(next);
  const unsigned own = next->getOperand(0) == &phi ? 0 : 1;
  if ((!is_pointer && next->getOpcode() != llvm::Instruction::Add) || next->getOperand(own) != &phi ||
      !divergence.shape(next->getOperand(1 - own)).is_same_in_row()) {
    return false;
  }

  llvm::IRBuilder<> builder(next);
  llvm::Value* step =
      is_pointer ? llvm::emitGEPOffset(&builder, next->getDataLayout(), next, true) : next->getOperand(1 - own);
  llvm::PHINode* counter = llvm::PHINode::Create(step->getType(), 2, "counter", phi.getIterator());
  counter->addIncoming(llvm::Constant::getNullValue(step->getType()), loop.getLoopPreheader());
  counter->addIncoming(builder.CreateAdd(counter, step), loop.getLoopLatch());
  builder.SetInsertPoint(loop.getHeader()->getFirstNonPHIIt());
  phi.replaceAllUsesWith(is_pointer ? builder.CreatePtrAdd(start, counter) : builder.CreateAdd(start, counter));
  return true;
}

bool split_inductions(const llvm::LoopInfo& loops, const Divergence& divergence) {
  llvm::SmallVector<llvm::PHINode*> split;
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    for (llvm::PHINode& phi : loop->getHeader()->phis()) {
      if (split_induction(phi, *loop, divergence)) split.push_back(&phi);
    }
  }
  for (llvm::PHINode* phi : split) phi->eraseFromParent();
  return !split.empty();
}

}  // namespace

void expose_strides(const Structure& structure) {
  drop_choices_at_latches(structure.loops());
  expose_clamps(structure.function());
  expose_mirrors(structure.function(), structure.divergence(kSmallestTile));
  expose_quotients(structure.function(), structure.divergence(kSmallestTile));
  distribute_extensions(structure.function(), structure.divergence(kSmallestTile));
  // An inner loop's start gets its shape only when the outer loop's counter has been split.
  constexpr unsigned kDeepestNest = 3;
  for (unsigned round = 0; round < kDeepestNest && !structure.loops().empty(); ++round) {
    if (!split_inductions(structure.loops(), structure.divergence(kSmallestTile))) break;
  }
}

}  // namespace refcl::compiler::vectorize
