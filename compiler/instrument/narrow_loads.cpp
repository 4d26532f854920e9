// Clang reads a whole vector for `p->x`. The other components may be another work-item's, or another command's.
#include <llvm/ADT/SmallBitVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/instrument/steps.hpp"
#include "compiler/ir/spir.hpp"

namespace refcl::compiler::instrument {
namespace {

using Lanes = llvm::SmallBitVector;

void for_each_run(const Lanes& lanes, llvm::function_ref<void(unsigned first, unsigned count)> visit) {
  for (unsigned first = 0; first < lanes.size(); ++first) {
    unsigned end = first;
    while (end < lanes.size() && lanes[end]) ++end;
    if (end != first) visit(first, end - first);
    first = end;
  }
}

Lanes used_lanes(const llvm::LoadInst& load) {
  const unsigned count = spir::component_count(*load.getType());
  Lanes lanes(count);
  for (const llvm::Use& use : load.uses()) {
    const llvm::User* user = use.getUser();
    if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(user)) {
      for (const int source : shuffle->getShuffleMask()) {
        if (source >= 0 && source / count == use.getOperandNo()) lanes.set(source % count);
      }
      continue;
    }
    const auto* lane =
        llvm::isa<llvm::ExtractElementInst>(user) ? llvm::dyn_cast<llvm::ConstantInt>(user->getOperand(1)) : nullptr;
    if (lane == nullptr || lane->uge(count)) return lanes.set();
    lanes.set(lane->getZExtValue());
  }
  return lanes;
}

void narrow_load(llvm::LoadInst& load) {
  llvm::IRBuilder<> builder(&load);
  const Lanes lanes = used_lanes(load);
  if (lanes.all() || lanes.none()) return;
  llvm::Value* result = llvm::Constant::getNullValue(load.getType());
  for_each_run(lanes, [&](unsigned first, unsigned length) {
    llvm::Type* element = load.getType()->getScalarType();
    llvm::Value* run = builder.CreateAlignedLoad(
        llvm::FixedVectorType::get(element, length),
        builder.CreateConstGEP1_64(element, load.getPointerOperand(), first),
        llvm::commonAlignment(load.getAlign(), first * element->getScalarSizeInBits() / 8), load.isVolatile());
    for (unsigned lane = 0; lane < length; ++lane) {
      result = builder.CreateInsertElement(result, builder.CreateExtractElement(run, lane), first + lane);
    }
  });
  load.replaceAllUsesWith(result);
  load.eraseFromParent();
}

}  // namespace

void narrow_loads(llvm::Function& function) {
  llvm::SmallVector<llvm::LoadInst*> loads;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (load != nullptr && load->getType()->isVectorTy() && load->getPointerAddressSpace() != spir::kPrivate) {
      loads.push_back(load);
    }
  }
  for (llvm::LoadInst* load : loads) narrow_load(*load);
}

}  // namespace refcl::compiler::instrument
