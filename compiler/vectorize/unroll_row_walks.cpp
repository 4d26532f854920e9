#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include "compiler/ir/screen_calls.hpp"
#include "compiler/ir/step_counter.hpp"
#include "compiler/vectorize/instructions.hpp"
#include "compiler/vectorize/neighbours.hpp"

namespace refcl::compiler::vectorize {
namespace {

constexpr unsigned kCopies = 4;
// In instructions. In a longer loop the accesses matter less, and the copies take long to compile.
constexpr unsigned kLongestLoop = 60;
// What LLVM, and so the cost model, assumes of a loop.
constexpr unsigned kUsualIterations = 32;

struct Walk {
  llvm::Instruction* access;
  const llvm::SCEVAddRecExpr* address;
};

bool can_unroll(const llvm::Loop& loop, const Divergence& divergence) {
  const llvm::BasicBlock& body = *loop.getHeader();
  const auto is_plain = [](const llvm::Instruction& instruction) {
    return !is_real_call(instruction) || is_call_of(instruction, screen::kExpect);
  };
  return loop.getNumBlocks() == 1 && body.size() <= kLongestLoop && llvm::all_of(body, is_plain) &&
         !divergence.splits(divergence.tree().node_of(body));
}

llvm::SmallVector<Walk> find_walks(llvm::Loop& loop, const Divergence& divergence, llvm::ScalarEvolution& evolution,
                                   const llvm::SCEVExpander& expander) {
  llvm::SmallVector<Walk> walks;
  const unsigned iterations = evolution.getSmallConstantMaxTripCount(&loop);
  if (!evolution.hasLoopInvariantBackedgeTakenCount(&loop) || (iterations != 0 && iterations < kCopies)) return walks;
  for (llvm::Instruction& access : *loop.getHeader()) {
    if (!is_scattered_number(access, divergence)) continue;
    llvm::Value* pointer = llvm::getLoadStorePointerOperand(&access);
    const auto* address = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(pointer));
    if (address == nullptr || address->getLoop() != &loop) continue;
    const auto* step = llvm::dyn_cast<llvm::SCEVConstant>(address->getStepRecurrence(evolution));
    if (step != nullptr && step->getAPInt().abs() == llvm::getLoadStoreType(&access)->getScalarSizeInBits() / 8 &&
        expander.isSafeToExpandAt(address->getStart(), loop.getLoopPreheader()->getTerminator())) {
      walks.push_back({&access, address});
    }
  }
  return walks;
}

// As a start and a uniform distance, a lane's address needs nothing from a vector inside the loop.
void split_addresses(llvm::Loop& loop, llvm::ArrayRef<Walk> walks, llvm::ScalarEvolution& evolution,
                     llvm::SCEVExpander& expander) {
  llvm::Instruction* before = loop.getLoopPreheader()->getTerminator();
  llvm::PHINode* steps = add_step_counter(loop);
  llvm::IRBuilder<> builder(before);

  llvm::SmallVector<std::pair<const llvm::SCEV*, llvm::Value*>> starts;
  // Walks at a known distance share a start, so that alias analysis can tell their elements apart.
  const auto start_of = [&](const llvm::SCEV* address) -> std::pair<llvm::Value*, std::int64_t> {
    for (const auto& [known, start] : starts) {
      if (known->getType() != address->getType()) continue;
      if (const auto distance = evolution.computeConstantDifference(address, known))
        return {start, distance->getSExtValue()};
    }
    return {starts.emplace_back(address, expander.expandCodeFor(address, nullptr, before)).second, 0};
  };
  for (const auto& [access, address] : walks) {
    const auto [start, distance] = start_of(address->getStart());
    builder.SetInsertPoint(access);
    llvm::Value* step = llvm::cast<llvm::SCEVConstant>(address->getStepRecurrence(evolution))->getValue();
    llvm::Value* offset = builder.CreateAdd(builder.CreateMul(steps, step), builder.getInt64(distance));
    access->setOperand(llvm::isa<llvm::StoreInst>(access) ? 1 : 0, builder.CreatePtrAdd(start, offset));
  }
  evolution.forgetLoop(&loop);
}

void set_iterations(const llvm::Loop& loop, unsigned count) {
  llvm::Instruction& branch = *loop.getLoopLatch()->getTerminator();
  const bool goes_on_first = branch.getSuccessor(0) == loop.getHeader();
  llvm::setBranchWeights(branch, {goes_on_first ? count - 1 : 1, goes_on_first ? 1 : count - 1}, false);
}

}  // namespace

bool unroll_row_walks(const Structure& structure, llvm::FunctionAnalysisManager& analyses) {
  if (structure.loops().empty()) return false;
  llvm::Function& function = structure.function();
  const Divergence divergence = structure.divergence(kSmallestTile);
  auto& loops = analyses.getResult<llvm::LoopAnalysis>(function);
  auto& evolution = analyses.getResult<llvm::ScalarEvolutionAnalysis>(function);
  llvm::SmallVector<std::pair<llvm::Loop*, llvm::SmallVector<Walk>>> found;
  {
    llvm::SCEVExpander expander(evolution, "row");
    for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
      if (can_unroll(*loop, divergence)) found.emplace_back(loop, find_walks(*loop, divergence, evolution, expander));
    }
    llvm::erase_if(found, [](const auto& entry) { return entry.second.empty(); });
    for (const auto& [loop, walks] : found) split_addresses(*loop, walks, evolution, expander);
  }
  for (llvm::Loop* loop : llvm::make_first_range(found)) {
    set_iterations(*loop, kUsualIterations);
    llvm::Loop* rest = nullptr;
    const llvm::LoopUnrollResult result = llvm::UnrollLoop(
        loop,
        {.Count = kCopies,
         .Force = false,
         .Runtime = true,
         .AllowExpensiveTripCount = true,
         .UnrollRemainder = false,
         .ForgetAllSCEV = false,
         .SCEVExpansionBudget = 0},
        &loops, &evolution, &analyses.getResult<llvm::DominatorTreeAnalysis>(function),
        &analyses.getResult<llvm::AssumptionAnalysis>(function), &analyses.getResult<llvm::TargetIRAnalysis>(function),
        &analyses.getResult<llvm::OptimizationRemarkEmitterAnalysis>(function), /*PreserveLCSSA=*/true, &rest);
    if (result == llvm::LoopUnrollResult::PartiallyUnrolled) set_iterations(*loop, kUsualIterations / kCopies);
    if (rest != nullptr) set_iterations(*rest, 2);
  }
  return !found.empty();
}

}  // namespace refcl::compiler::vectorize
