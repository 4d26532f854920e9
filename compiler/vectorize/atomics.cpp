// Work-items that update one counter do so with one atomic operation between them.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/ir/spir.hpp"
#include "compiler/vectorize/wide_code.hpp"

namespace refcl::compiler::vectorize {
namespace {

llvm::RecurKind reduction_for(const llvm::AtomicRMWInst& update) {
  switch (update.getOperation()) {
    case llvm::AtomicRMWInst::Add:
    case llvm::AtomicRMWInst::Sub: return llvm::RecurKind::Add;
    case llvm::AtomicRMWInst::And: return llvm::RecurKind::And;
    case llvm::AtomicRMWInst::Or: return llvm::RecurKind::Or;
    case llvm::AtomicRMWInst::Xor: return llvm::RecurKind::Xor;
    case llvm::AtomicRMWInst::Min: return llvm::RecurKind::SMin;
    case llvm::AtomicRMWInst::Max: return llvm::RecurKind::SMax;
    case llvm::AtomicRMWInst::UMin: return llvm::RecurKind::UMin;
    case llvm::AtomicRMWInst::UMax: return llvm::RecurKind::UMax;
    default: return llvm::RecurKind::None;
  }
}

// In each lane, the sum of those before it.
llvm::Value* sums_before(Builder& builder, llvm::Value* values, unsigned lanes) {
  llvm::Value* sums = values;
  for (unsigned distance = 1; distance < lanes; distance *= 2) {
    llvm::SmallVector<int> shifted;
    for (unsigned lane = 0; lane < lanes; ++lane)
      shifted.push_back(static_cast<int>(lane < distance ? lanes : lane - distance));
    sums = builder.CreateAdd(sums,
                             builder.CreateShuffleVector(sums, llvm::Constant::getNullValue(sums->getType()), shifted));
  }
  return builder.CreateSub(sums, values);
}

// What the lanes of one row come to together.
llvm::Value* combined_operand(WideCode& code, llvm::AtomicRMWInst& update, unsigned row, llvm::Value* lanes) {
  Builder& builder = code.builder;
  const llvm::RecurKind reduction = reduction_for(update);
  llvm::Value* operand = update.getValOperand();
  if (reduction == llvm::RecurKind::Add && code.shape(operand).is_same_in_row()) {
    llvm::Value* count = builder.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop,
                                                      builder.CreateBitCast(lanes, builder.getIntNTy(code.tile.width)));
    return builder.CreateMul(code.base(operand, row), builder.CreateZExtOrTrunc(count, update.getType()));
  }
  llvm::Value* neutral = code.splat(llvm::getRecurrenceIdentity(reduction, update.getType(), {}));
  return llvm::createSimpleReduction(builder, builder.CreateSelect(lanes, code.vector(operand, row), neutral),
                                     reduction);
}

// Makes one update for all lanes that have the first one's address, and repeats that until a lane has its address to
// itself. The others then likely have too. Returns the lanes that are left.
llvm::Value* update_shared_addresses(WideCode& code, llvm::AtomicRMWInst& update, unsigned row) {
  Builder& builder = code.builder;
  llvm::Type* bits = builder.getIntNTy(code.tile.width);
  llvm::Value* addresses = builder.CreateFreeze(code.vector(update.getPointerOperand(), row));
  llvm::Value* active = builder.CreateBitCast(code.mask[row], bits);
  llvm::BasicBlock* before = builder.GetInsertBlock();
  llvm::BasicBlock* head = code.add_block("each_address");
  llvm::BasicBlock* after = code.add_block("addresses_done");
  builder.CreateCondBr(builder.CreateIsNotNull(active), head, after);

  builder.SetInsertPoint(head);
  llvm::PHINode* waiting = builder.CreatePHI(bits, 2);
  llvm::Value* first = builder.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, waiting, builder.getTrue());
  llvm::Value* address = builder.CreateExtractElement(addresses, first);
  llvm::Value* sharers =
      builder.CreateAnd(waiting, builder.CreateBitCast(builder.CreateICmpEQ(addresses, code.splat(address)), bits));
  llvm::Instruction* combined = update.clone();
  combined->setOperand(0, address);
  combined->setOperand(1,
                       combined_operand(code, update, row, builder.CreateBitCast(sharers, code.mask[row]->getType())));
  builder.Insert(combined);
  llvm::Value* rest = builder.CreateXor(waiting, sharers);
  llvm::Value* others = builder.CreateAnd(sharers, builder.CreateSub(sharers, llvm::ConstantInt::get(bits, 1)));
  builder.CreateCondBr(builder.CreateAnd(builder.CreateIsNotNull(rest), builder.CreateIsNotNull(others)), head, after);
  waiting->addIncoming(active, before);
  waiting->addIncoming(rest, head);

  builder.SetInsertPoint(after);
  llvm::PHINode* left = builder.CreatePHI(bits, 2);
  left->addIncoming(active, before);
  left->addIncoming(rest, head);
  return builder.CreateBitCast(left, code.mask[row]->getType());
}

}  // namespace

// Updates of local memory take no lock, and so cost less than the search.
bool may_share_addresses(const llvm::Instruction& instruction, const Divergence& divergence) {
  const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
  if (update == nullptr || !update->use_empty() || reduction_for(*update) == llvm::RecurKind::None) return false;
  const Shape address = divergence.shape(update->getPointerOperand());
  return (address.is_varying() || address.stride == 0) &&
         llvm::getUnderlyingObject(update->getPointerOperand())->getType()->getPointerAddressSpace() != spir::kLocal;
}

void combine_by_address(WideCode& code, llvm::AtomicRMWInst& update) {
  Mask left;
  for (unsigned row = 0; row < code.tile.rows; ++row) left.push_back(update_shared_addresses(code, update, row));
  const llvm::SaveAndRestore narrowed(code.mask, left);
  code.choose(
      code.any(left),
      [&] {
        run_for_each_lane(code, update);
        return Leaves();
      },
      [] { return Leaves(); });
}

bool can_combine_atomics(const llvm::Instruction& instruction, const Divergence& divergence) {
  const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
  if (update == nullptr || !divergence.shape(update->getPointerOperand()).is_uniform()) return false;
  return update->use_empty() ? reduction_for(*update) != llvm::RecurKind::None
                             : reduction_for(*update) == llvm::RecurKind::Add;
}

void combine_atomics(WideCode& code, llvm::AtomicRMWInst& update) {
  Builder& builder = code.builder;
  const llvm::RecurKind reduction = reduction_for(update);
  llvm::Value* neutral = code.splat(llvm::getRecurrenceIdentity(reduction, update.getType(), {}));
  Leaves rows;
  for (unsigned row = 0; row < code.tile.rows; ++row) {
    rows.push_back(builder.CreateSelect(code.mask[row], code.vector(update.getValOperand(), row), neutral));
  }
  llvm::Value* values = concatenate(builder, rows);
  llvm::Instruction* combined = update.clone();
  combined->setOperand(0, code.base(update.getPointerOperand(), 0));
  combined->setOperand(1, llvm::createSimpleReduction(builder, values, reduction));
  builder.Insert(combined);
  if (update.use_empty()) return;

  llvm::Value* old = builder.CreateVectorSplat(code.tile.items(), combined);
  llvm::Value* before = sums_before(builder, values, code.tile.items());
  llvm::Value* seen = update.getOperation() == llvm::AtomicRMWInst::Add ? builder.CreateAdd(old, before)
                                                                        : builder.CreateSub(old, before);
  for (unsigned row = 0; row < code.tile.rows; ++row) {
    code.define(update, row, {slice(builder, seen, row * code.tile.width, code.tile.width)});
  }
}

}  // namespace refcl::compiler::vectorize
