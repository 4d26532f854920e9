// Copies regions. Inlining would do as well, but it reads all regions for each one.
#include "compiler/passes/regions/region_code.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/abi/region.hpp"
#include "compiler/ir/item_function.hpp"
#include "compiler/passes/regions/slots.hpp"

namespace refcl::compiler::passes {
namespace {

void copy_variables(const llvm::Function& item, llvm::Function& function, llvm::ValueToValueMapTy& copies) {
  for (const llvm::Instruction& original : item.getEntryBlock()) {
    if (!llvm::isa<llvm::AllocaInst>(original)) continue;
    llvm::WeakTrackingVH& copy = copies[&original];
    if (copy != nullptr) llvm::cast<llvm::Instruction>(copy)->removeFromParent();
    if (copy == nullptr) copy = original.clone();
    llvm::cast<llvm::Instruction>(copy)->insertInto(&function.getEntryBlock(), function.getEntryBlock().begin());
  }
}

llvm::Value* join_returns(llvm::IRBuilder<>& builder, llvm::ArrayRef<llvm::BasicBlock*> body) {
  llvm::BasicBlock* join = llvm::BasicBlock::Create(builder.getContext(), "next_item", body.front()->getParent());
  builder.SetInsertPoint(join);
  llvm::PHINode* result = builder.CreatePHI(builder.getInt32Ty(), 2, "next_region");
  for (llvm::BasicBlock* copy : body) {
    auto* exit = llvm::dyn_cast<llvm::ReturnInst>(copy->getTerminator());
    if (exit == nullptr) continue;
    result->addIncoming(exit->getReturnValue(), copy);
    exit->eraseFromParent();
    llvm::BranchInst::Create(join, copy);
  }
  const bool ever_ends = result->getNumIncomingValues() != 0;
  llvm::Value* only = ever_ends ? result->hasConstantValue() : builder.getInt32(abi::kReturned);
  if (only == nullptr) return result;
  result->eraseFromParent();
  return only;
}

}  // namespace

std::vector<const llvm::BasicBlock*> region_starts(const llvm::Function& item, unsigned region_count) {
  constexpr std::uint64_t kGrowthFactor = 4;
  constexpr std::uint64_t kFreeGrowth = 2000;
  const llvm::BasicBlock* entry = &item.getEntryBlock();
  if (region_count == 1) return {entry};
  const std::uint64_t limit = kGrowthFactor * item.getInstructionCount() + kFreeGrowth;
  std::uint64_t size = 0;
  for (const llvm::BasicBlock* start : llvm::successors(entry)) {
    for (const llvm::BasicBlock* block : llvm::depth_first(start)) size += block->size();
    if (size > limit) return {entry};
  }
  return {llvm::succ_begin(entry), llvm::succ_end(entry)};
}

llvm::Value* copy_region(llvm::IRBuilder<>& builder, const llvm::BasicBlock& start,
                         llvm::ArrayRef<llvm::Value*> parameters) {
  llvm::Function& function = *builder.GetInsertBlock()->getParent();
  llvm::ValueToValueMapTy copies;
  llvm::SmallVector<llvm::BasicBlock*> body;
  for (const llvm::BasicBlock* original : llvm::depth_first(&start)) {
    copies[original] = body.emplace_back(llvm::CloneBasicBlock(original, copies, "", &function));
  }
  for (llvm::BasicBlock* copy : body) {
    for (llvm::PHINode& phi : copy->phis()) {
      phi.removeIncomingValueIf([&](unsigned index) { return copies.count(phi.getIncomingBlock(index)) == 0; });
    }
  }
  for (const auto& [original, value] : llvm::zip_equal(start.getParent()->args(), parameters))
    copies[&original] = value;
  copy_variables(*start.getParent(), function, copies);
  llvm::remapInstructionsInBlocks(body, copies);
  drop_idle_saves(body);
  builder.CreateBr(body.front());
  return join_returns(builder, body);
}

llvm::Value* next_region_address(llvm::IRBuilder<>& builder, llvm::Value* linear_id) {
  llvm::Value* group = builder.GetInsertBlock()->getParent()->getArg(kGroup);
  llvm::Value* array =
      load_field(builder, builder.getPtrTy(), group, offsetof(refcl_group, next_regions), "next_regions");
  return builder.CreateInBoundsGEP(builder.getInt32Ty(), array, linear_id);
}

}  // namespace refcl::compiler::passes
