// Work-items that update one counter do so with one atomic operation between them.
#include <llvm/Transforms/Utils/LoopUtils.h>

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

}  // namespace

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
