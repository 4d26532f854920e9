// Gives a loop with bounds checks a twin without them. A work-item takes that if the first and the last iteration are
// within bounds, and so all between them. Its accesses are then the kernel's own again, for all passes that follow.
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/passes/optimize/passes.hpp"
#include "compiler/vectorize/instructions.hpp"

#include <set>

namespace refcl::compiler::passes {
namespace {

// In instructions, for all loops of a function together.
constexpr std::size_t kMostCopied = 1500;

struct Twin {
  llvm::Loop* loop;
  llvm::Value* is_safe = nullptr;
  llvm::SmallVector<std::pair<llvm::Use*, llvm::Value*>> changes = {};  // what operands are then known to be
};

// All work-items must meet at the same copy of a barrier. Reports are the only calls that are known to be none.
bool can_copy(const llvm::Instruction& instruction) {
  return !vectorize::is_real_call(instruction) ||
         llvm::cast<llvm::CallInst>(instruction).hasFnAttr(llvm::Attribute::Cold);
}

class Prover {
 public:
  Prover(llvm::Loop& loop, llvm::ScalarEvolution& evolution)
      : loop_(loop), evolution_(evolution), builder_(loop.getLoopPreheader()->getTerminator()) {}

  Twin prove() {
    Twin twin{&loop_};
    repeats_ = evolution_.getSymbolicMaxBackedgeTakenCount(&loop_);
    if (!is_known(repeats_) || repeats_->getType()->getIntegerBitWidth() > 64) return twin;
    for (llvm::BasicBlock* block : loop_.blocks()) {
      for (llvm::Instruction& instruction : *block) {
        if (!instruction.isTerminator() || !loop_.isLoopExiting(block)) decide(instruction, twin);
      }
    }
    if (!twin.changes.empty()) twin.is_safe = builder_.CreateFreeze(builder_.CreateAnd(conditions_.getArrayRef()));
    return twin;
  }

 private:
  // The selection of an address that stays the same has already left the loop.
  void decide(llvm::Instruction& instruction, Twin& twin) {
    if (const std::optional<bool> expected = vectorize::expected_condition(instruction)) {
      if (require(instruction.getOperand(0), *expected))
        twin.changes.emplace_back(&instruction.getOperandUse(0), builder_.getInt1(*expected));
      return;
    }
    for (llvm::Use& operand : instruction.operands()) {
      auto* selection = llvm::dyn_cast<llvm::SelectInst>(operand);
      if (selection == nullptr || loop_.contains(selection) || llvm::isa<llvm::PHINode>(instruction)) continue;
      const std::optional<bool> expected = vectorize::expected_condition(*selection);
      if (expected && require(selection->getCondition(), *expected))
        twin.changes.emplace_back(&operand, selection->getOperand(*expected ? 1 : 2));
    }
  }

  bool is_known(const llvm::SCEV* value) const {
    return !llvm::isa<llvm::SCEVCouldNotCompute>(value) && evolution_.isLoopInvariant(value, &loop_) &&
           expander_.isSafeToExpandAt(value, &*builder_.GetInsertPoint());
  }

  llvm::Value* expand(const llvm::SCEV* value) {
    return expander_.expandCodeFor(value, nullptr, builder_.GetInsertPoint());
  }

  bool require(llvm::Value* condition, bool expected) {
    if (loop_.isLoopInvariant(condition) && condition->getType()->isIntegerTy(1)) {
      conditions_.insert(expected ? condition : builder_.CreateNot(condition));
      return true;
    }
    const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(condition);
    if (comparison == nullptr || !comparison->isUnsigned() || !comparison->getOperand(0)->getType()->isIntegerTy(64))
      return false;
    const auto predicate = expected ? comparison->getPredicate() : comparison->getInversePredicate();
    const unsigned lower = llvm::ICmpInst::isLT(predicate) || llvm::ICmpInst::isLE(predicate) ? 0 : 1;
    return require_below(evolution_.getSCEV(comparison->getOperand(lower)),
                         lower == 0 ? predicate : llvm::CmpInst::getSwappedPredicate(predicate),
                         evolution_.getSCEV(comparison->getOperand(1 - lower)));
  }

  // With a step and a count of under 32 bits, and both ends under 2^63, nothing has wrapped around on the way.
  bool require_below(const llvm::SCEV* value, llvm::CmpInst::Predicate predicate, const llvm::SCEV* limit) {
    const auto* moving = llvm::dyn_cast<llvm::SCEVAddRecExpr>(value);
    if (moving == nullptr || moving->getLoop() != &loop_ || !moving->isAffine() || !is_known(limit) ||
        !is_known(moving->getStart()) || !is_known(moving->getStepRecurrence(evolution_))) {
      return false;
    }
    if (!seen_.insert({value, predicate, limit}).second) return true;
    llvm::Value* first = expand(moving->getStart());
    llvm::Value* step = expand(moving->getStepRecurrence(evolution_));
    llvm::Value* repeats = builder_.CreateZExt(expand(repeats_), builder_.getInt64Ty());
    llvm::Value* last = builder_.CreateAdd(first, builder_.CreateMul(step, repeats));
    llvm::Value* bound =
        builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, expand(limit), builder_.getInt64(INT64_MAX));
    llvm::Value* length = builder_.CreateBinaryIntrinsic(llvm::Intrinsic::abs, step, builder_.getFalse());
    conditions_.insert(builder_.CreateICmpULE(builder_.CreateOr(length, repeats), builder_.getInt64(INT32_MAX)));
    for (llvm::Value* end : {first, last}) conditions_.insert(builder_.CreateICmp(predicate, end, bound));
    return true;
  }

  llvm::Loop& loop_;
  llvm::ScalarEvolution& evolution_;
  llvm::IRBuilder<> builder_;
  llvm::SCEVExpander expander_{evolution_, "bound"};
  const llvm::SCEV* repeats_ = nullptr;
  llvm::SetVector<llvm::Value*> conditions_;
  std::set<std::tuple<const llvm::SCEV*, llvm::CmpInst::Predicate, const llvm::SCEV*>> seen_;
};

// The copy keeps the checks.
void add_twin(const Twin& twin, llvm::LoopInfo& loops, llvm::DominatorTree& dominators) {
  llvm::BasicBlock* fork = twin.loop->getLoopPreheader();
  llvm::BasicBlock* unchecked = llvm::SplitBlock(fork, fork->getTerminator(), &dominators, &loops);
  llvm::ValueToValueMapTy copies;
  llvm::SmallVector<llvm::BasicBlock*> blocks;
  llvm::cloneLoopWithPreheader(unchecked, fork, twin.loop, copies, ".checked", &loops, &dominators, blocks);
  llvm::remapInstructionsInBlocks(blocks, copies);
  llvm::SmallVector<llvm::Loop::Edge> exits;
  twin.loop->getExitEdges(exits);
  for (const auto& [from, to] : exits) {
    for (llvm::PHINode& phi : to->phis()) {
      llvm::Value* value = phi.getIncomingValueForBlock(from);
      llvm::Value* copy = copies.lookup(value);
      phi.addIncoming(copy != nullptr ? copy : value, llvm::cast<llvm::BasicBlock>(copies[from]));
    }
  }
  fork->getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(fork);
  builder.CreateCondBr(twin.is_safe, unchecked, blocks.front(),
                       llvm::MDBuilder(fork->getContext()).createLikelyBranchWeights());
  for (const auto& [operand, value] : twin.changes) operand->set(value);
  dominators.recalculate(*fork->getParent());
}

}  // namespace

bool version_checked_loops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
  auto& dominators = analyses.getResult<llvm::DominatorTreeAnalysis>(function);
  auto& loops = analyses.getResult<llvm::LoopAnalysis>(function);
  for (llvm::Loop* loop : llvm::to_vector(loops)) {
    llvm::simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, false);
  }
  for (llvm::Loop* loop : loops) llvm::formLCSSARecursively(*loop, dominators, &loops, nullptr);
  std::vector<Twin> twins;
  std::size_t copied = 0;
  for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || !loop->isLoopSimplifyForm()) continue;
    std::size_t size = 0;
    for (const llvm::BasicBlock* block : loop->blocks())
      size += llvm::all_of(*block, can_copy) ? block->size() : kMostCopied;
    if (copied + size >= kMostCopied) continue;
    const Twin twin = Prover(*loop, analyses.getResult<llvm::ScalarEvolutionAnalysis>(function)).prove();
    if (twin.is_safe == nullptr) continue;
    twins.push_back(twin);
    copied += size;
  }
  for (const Twin& twin : twins) add_twin(twin, loops, dominators);
  analyses.clear();
  return !twins.empty();
}

}  // namespace refcl::compiler::passes
