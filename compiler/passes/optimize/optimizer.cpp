// The lists of stock passes, and what it takes to run them.
#include "compiler/passes/optimize/optimizer.hpp"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <mutex>
#include <stdexcept>

#include "compiler/ir/has_loop.hpp"
#include "compiler/passes/optimize/alias_analysis.hpp"

namespace refcl::compiler::passes {
namespace {

constexpr const char* kTidy = "lower-expect,sroa,early-cse,simplifycfg";
// Clang sends a `break` from a block with variables through a shared exit. Unless that is undone before blocks are
// merged, all that the loop counts depends on whether the work-item breaks.
constexpr const char* kUntangle = "lower-expect,sroa,early-cse,jump-threading,simplifycfg";
constexpr const char* kSimplify = "sroa,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>";
constexpr const char* kShapeLoops =
    "sccp,simplifycfg,loop(loop-rotate),loop-mssa(licm),simplifycfg,loop-simplify,lcssa";
constexpr const char* kImpliedTests =
    "sroa,instcombine<no-verify-fixpoint>,simplifycfg,loop(loop-rotate,indvars),simplifycfg";
// Unrolling short loops lets the arrays that they index become registers.
constexpr const char* kLoops =
    "loop(loop-rotate),loop-mssa(licm),loop(indvars,loop-deletion,loop-unroll-full),"
    "sroa,simplifycfg,early-cse<memssa>,instcombine<no-verify-fixpoint>";
constexpr const char* kFinish = "adce,simplifycfg";
constexpr const char* kScalarize = "scalarizer,early-cse,adce";
constexpr const char* kItemLoop = "adce,simplifycfg,loop-mssa(licm),early-cse,adce,simplifycfg";
constexpr const char* kHotLoops =
    "instcombine<no-verify-fixpoint>,loop-mssa(licm,simple-loop-unswitch<nontrivial>),simplifycfg,"
    "loop(loop-rotate,indvars)";
constexpr const char* kVectorLoops =
    "loop-vectorize,instcombine<no-verify-fixpoint>,simplifycfg,slp-vectorizer,loop-unroll<O2>,"
    "instcombine<no-verify-fixpoint>,loop-mssa(licm,loop-deletion),simplifycfg";

// In instructions. Several of those passes take more than linear time.
constexpr unsigned kLargestHotFunction = 3000;
constexpr unsigned kLargestUntangled = 20000;
// In blocks. The analysis of a loop visits them all for each of its counters' uses.
constexpr unsigned kLongestQuickLoops = 1000;

// Sinking an instruction past a barrier would keep all its operands for each work-item, instead of its result.
void forbid_sinking() {
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup("instcombine-code-sinking");
    if (option != nullptr) option->addOccurrence(0, option->ArgStr, "false");
  });
}

// Where a division under a condition is the same in all lanes, LLVM 22's loop vectorizer takes the result from the
// first lane, even if that lane has skipped it.
void keep_conditional_divisions_scalar(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  const auto may_trap = [](const llvm::Instruction& instruction) {
    return instruction.isIntDivRem() && !llvm::isSafeToSpeculativelyExecute(&instruction);
  };
  for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
    const llvm::BasicBlock* latch = loop->getLoopLatch();
    const auto divides_sometimes = [&](const llvm::BasicBlock* block) {
      return (latch == nullptr || !dominators.dominates(block, latch)) && llvm::any_of(*block, may_trap);
    };
    if (loop->isInnermost() && llvm::any_of(loop->blocks(), divides_sometimes))
      llvm::addStringMetadataToLoop(loop, "llvm.loop.isvectorized", 1);
  }
}

}  // namespace

class Optimizer::Runner {
 public:
  Runner(llvm::TargetMachine& machine, std::vector<std::uint64_t> apart_buffers)
      : apart_buffers_(std::move(apart_buffers)), builder_(&machine) {
    forbid_sinking();
    // Knowing no C library, LLVM neither folds a call with the host's libm nor invents a call of it.
    llvm::TargetLibraryInfoImpl library(machine.getTargetTriple());
    library.disableAllFunctions();
    functions_.registerPass([&] { return llvm::TargetLibraryAnalysis(library); });
    functions_.registerPass([&] { return KernelAliases(apart_buffers_); });
    functions_.registerPass([&] {
      llvm::AAManager all = builder_.buildDefaultAAPipeline();
      all.registerFunctionAnalysis<KernelAliases>();
      return all;
    });
    builder_.registerModuleAnalyses(modules_);
    builder_.registerFunctionAnalyses(functions_);
    builder_.registerLoopAnalyses(loops_);
    builder_.crossRegisterProxies(loops_, functions_, components_, modules_);
  }

  void run(llvm::Function& function, const char* list) {
    llvm::FunctionPassManager passes;
    if (llvm::Error error = builder_.parsePassPipeline(passes, list)) {
      throw std::logic_error(llvm::toString(std::move(error)));
    }
    passes.run(function, functions_);
    functions_.clear();  // refcl's passes do not say what they change
  }

  llvm::FunctionAnalysisManager& analyses() { return functions_; }

 private:
  const std::vector<std::uint64_t> apart_buffers_;
  llvm::PassBuilder builder_;
  llvm::LoopAnalysisManager loops_;
  llvm::FunctionAnalysisManager functions_;
  llvm::CGSCCAnalysisManager components_;
  llvm::ModuleAnalysisManager modules_;
};

Optimizer::Optimizer(llvm::TargetMachine& machine, bool is_thorough, std::vector<std::uint64_t> apart_buffers)
    : runner_(std::make_unique<Runner>(machine, std::move(apart_buffers))), is_thorough_(is_thorough) {}

Optimizer::~Optimizer() = default;

void Optimizer::tidy(llvm::Function& function) {
  runner_->run(function, is_thorough_ && function.getInstructionCount() <= kLargestUntangled ? kUntangle : kTidy);
}

void Optimizer::shape_loops(llvm::Function& function) {
  runner_->run(function, kSimplify);
  runner_->run(function, kShapeLoops);
}

void Optimizer::drop_implied_tests(llvm::Function& function) {
  if (function.size() <= kLongestQuickLoops) runner_->run(function, kImpliedTests);
}

void Optimizer::optimize(llvm::Function& function) {
  runner_->run(function, kSimplify);
  if ((is_thorough_ || function.size() <= kLongestQuickLoops) && has_loop(function)) runner_->run(function, kLoops);
  runner_->run(function, kFinish);
}

void Optimizer::optimize_lightly(llvm::Function& function) {
  runner_->run(function, kSimplify);
  runner_->run(function, kFinish);
}

llvm::FunctionAnalysisManager& Optimizer::analyses() { return runner_->analyses(); }

void Optimizer::scalarize(llvm::Function& function) { runner_->run(function, kScalarize); }

void Optimizer::optimize_item_loop(llvm::Function& function) { runner_->run(function, kItemLoop); }

void Optimizer::optimize_loops(llvm::Function& function) {
  if (function.getInstructionCount() > kLargestHotFunction || !has_loop(function)) return;
  runner_->run(function, kHotLoops);
  keep_conditional_divisions_scalar(function);
  runner_->run(function, kVectorLoops);
}

}  // namespace refcl::compiler::passes
