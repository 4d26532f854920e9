// LLVM cannot tell that `row[start + j]` moves in equal steps if the index may wrap around, as a `uint` may, and an
// `int` of a SPIR-V module without `NoSignedWrap`. But if every iteration makes the access, a wrap would put two of
// them 4 GiB apart or more, and no small object holds both.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/ir/item_function.hpp"
#include "compiler/ir/spir.hpp"
#include "compiler/ir/step_counter.hpp"
#include "compiler/passes/optimize/alias_analysis.hpp"
#include "compiler/passes/optimize/passes.hpp"

namespace refcl::compiler::passes {
namespace {

struct Walk {
  llvm::Instruction* access;
  llvm::GetElementPtrInst* address;
  const llvm::SCEVAddRecExpr* index;
  bool is_signed;
};

std::optional<Walk> walk_of(llvm::Instruction& access, const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  auto* address = llvm::dyn_cast_or_null<llvm::GetElementPtrInst>(llvm::getLoadStorePointerOperand(&access));
  if (address == nullptr || address->getNumIndices() != 1 || !loop.isLoopInvariant(address->getPointerOperand()))
    return std::nullopt;
  const auto* extension = llvm::dyn_cast<llvm::CastInst>(address->getOperand(1));
  if (!llvm::isa_and_present<llvm::ZExtInst, llvm::SExtInst>(extension) || !extension->getSrcTy()->isIntegerTy(32) ||
      llvm::isa<llvm::SCEVAddRecExpr>(evolution.getSCEV(address))) {
    return std::nullopt;
  }
  const auto* index = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(extension->getOperand(0)));
  if (index == nullptr || index->getLoop() != &loop) return std::nullopt;
  const llvm::SCEV* step = index->getStepRecurrence(evolution);
  if (!step->isOne() && !step->isAllOnesValue()) return std::nullopt;
  return Walk{&access, address, index, llvm::isa<llvm::SExtInst>(extension)};
}

void widen(llvm::Loop& loop, llvm::ArrayRef<Walk> walks, llvm::ScalarEvolution& evolution,
           llvm::SCEVExpander& expander) {
  llvm::Instruction* before = loop.getLoopPreheader()->getTerminator();
  llvm::PHINode* steps = add_step_counter(loop);
  llvm::IRBuilder<> builder(before);
  for (const auto& [access, address, index, is_signed] : walks) {
    builder.SetInsertPoint(before);
    llvm::Value* start =
        builder.CreateIntCast(expander.expandCodeFor(index->getStart(), nullptr, before), steps->getType(), is_signed);
    llvm::Type* element = address->getSourceElementType();
    llvm::Value* first = builder.CreateGEP(element, address->getPointerOperand(), start);
    builder.SetInsertPoint(access);
    llvm::Value* distance = index->getStepRecurrence(evolution)->isOne() ? steps : builder.CreateNeg(steps);
    access->setOperand(llvm::isa<llvm::StoreInst>(access) ? 1 : 0, builder.CreateGEP(element, first, distance));
  }
}

}  // namespace

void widen_walks(llvm::Function& item, llvm::ArrayRef<std::uint64_t> small_buffers,
                 llvm::FunctionAnalysisManager& analyses) {
  auto& loops = analyses.getResult<llvm::LoopAnalysis>(item);
  auto& evolution = analyses.getResult<llvm::ScalarEvolutionAnalysis>(item);
  const auto& dominators = analyses.getResult<llvm::DominatorTreeAnalysis>(item);
  const auto is_small = [&](const llvm::Value* object) {
    return object->getType()->getPointerAddressSpace() == spir::kLocal ||
           buffer_of(object, argument_block(item), small_buffers).has_value();
  };
  {
    llvm::SCEVExpander expander(evolution, "walk");
    for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
      if (!loop->isInnermost() || loop->getLoopPreheader() == nullptr || loop->getLoopLatch() == nullptr) continue;
      llvm::SmallVector<Walk> walks;
      for (llvm::BasicBlock* block : loop->blocks()) {
        if (!dominators.dominates(block, loop->getLoopLatch())) continue;
        for (llvm::Instruction& instruction : *block) {
          const std::optional<Walk> walk = walk_of(instruction, *loop, evolution);
          if (walk && is_small(walk->address->getPointerOperand()) &&
              expander.isSafeToExpandAt(walk->index->getStart(), loop->getLoopPreheader()->getTerminator())) {
            walks.push_back(*walk);
          }
        }
      }
      if (!walks.empty()) widen(*loop, walks, evolution, expander);
    }
  }
  analyses.clear();
}

}  // namespace refcl::compiler::passes
