// Between two barriers, the order of checks makes no difference to bounds, races or the bytes that are touched. So an
// access that every iteration makes, at an address that moves in equal steps, is checked before the loop as one range
// (Rhodes, Flanagan and Freund, "BigFoot", 2017).
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/ir/screen_calls.hpp"
#include "compiler/passes/screen/passes.hpp"
#include "compiler/vectorize/instructions.hpp"

namespace refcl::compiler::passes {
namespace {

using abi::check::Operation;
using llvm::CallInst;
using Accesses = llvm::SmallVector<CallInst*>;
using Assumptions = llvm::SmallVector<const llvm::SCEVPredicate*>;

// Whether it may be a barrier, or may make an access that this pass does not see.
bool is_opaque(const llvm::Instruction& instruction) {
  if (!vectorize::is_real_call(instruction) || screen::is_access(instruction) || screen::is_test(instruction))
    return false;
  const llvm::Function* callee = llvm::cast<CallInst>(instruction).getCalledFunction();
  if (callee->isDeclaration()) return instruction.mayWriteToMemory();
  return llvm::any_of(llvm::instructions(*callee), is_opaque) ||
         llvm::any_of(llvm::instructions(*callee), screen::is_access);
}

bool have_same(const CallInst& one, const CallInst& other, screen::AccessOperand operand) {
  return one.getArgOperand(operand) == other.getArgOperand(operand);
}

// A counter of fewer than 32 bits is often meant to wrap around, as `(i + j) % 64` is.
bool are_likely(const Assumptions& assumptions) {
  return llvm::all_of(assumptions, [](const llvm::SCEVPredicate* assumption) {
    const auto* no_wrap = llvm::dyn_cast<llvm::SCEVWrapPredicate>(assumption);
    return no_wrap != nullptr && no_wrap->getExpr()->getType()->getScalarSizeInBits() >= 32;
  });
}

class LoopChecks {
 public:
  LoopChecks(llvm::Loop& loop, llvm::ScalarEvolution& evolution, const llvm::DominatorTree& dominators)
      : loop_(loop), evolution_(evolution), dominators_(dominators) {}

  void hoist() {
    if (loop_.getLoopPreheader() == nullptr || loop_.getLoopLatch() == nullptr ||
        loop_.getExitingBlock() != loop_.getLoopLatch() || !collect_accesses() || accesses_.empty()) {
      return;
    }
    const llvm::SCEV* repeats = evolution_.getPredicatedBackedgeTakenCount(&loop_, assumptions_);
    if (!are_likely(assumptions_) || !can_expand(repeats) || repeats->getType()->getIntegerBitWidth() > 64) return;
    llvm::SmallVector<Range> ranges;
    for (CallInst* access : accesses_) {
      if (const std::optional<Range> range = is_free_to_move(*access) ? range_of(*access) : std::nullopt)
        ranges.push_back(*range);
    }
    if (!ranges.empty()) move(ranges, repeats);
  }

 private:
  struct Range {
    CallInst* access;
    const llvm::SCEV* first;
    const llvm::SCEV* step;  // null if the address stays
  };

  // Each comes after those that dominate it.
  bool collect_accesses() {
    llvm::SmallVector<const llvm::DomTreeNode*> pending = {dominators_.getNode(loop_.getHeader())};
    while (!pending.empty()) {
      const llvm::DomTreeNode* node = pending.pop_back_val();
      if (!loop_.contains(node->getBlock())) continue;
      llvm::append_range(pending, node->children());
      for (llvm::Instruction& instruction : *node->getBlock()) {
        if (is_opaque(instruction)) return false;
        if (screen::is_access(instruction)) note(llvm::cast<CallInst>(instruction));
      }
    }
    return true;
  }

  // Null stands for any object.
  static const llvm::Value* object_of(const CallInst& access) {
    return llvm::dyn_cast<llvm::Constant>(access.getArgOperand(screen::kObject));
  }

  void note(CallInst& access) {
    accesses_.push_back(&access);
    const llvm::SCEV* address = evolution_.getSCEV(access.getArgOperand(screen::kAddress));
    if (screen::kind_of(access).reads) {
      read_.insert(object_of(access));
      last_reads_[address] = &access;
      return;
    }
    const CallInst* read = last_reads_.lookup(address);
    const auto operands = {screen::kObject, screen::kSize, screen::kStep, screen::kCount};
    if (read != nullptr && dominators_.dominates(read, &access) &&
        llvm::all_of(operands, [&](auto operand) { return have_same(*read, access, operand); })) {
      reads_before_[&access] = read;
    } else {
      initialized_.insert(object_of(access));
    }
  }

  // The order does matter for bytes that the loop gives their first value and also reads. An atomic access stays as
  // well, since a work-item that waits for another must keep asking whether the launch has been stopped.
  bool is_free_to_move(const CallInst& access) const {
    const Operation operation = screen::kind_of(access).operation;
    if (operation != Operation::read && operation != Operation::write) return false;
    const auto may_be_in = [object = object_of(access)](const auto& objects) {
      return object == nullptr ? !objects.empty() : objects.contains(object) || objects.contains(nullptr);
    };
    return !(may_be_in(read_) && may_be_in(initialized_)) &&
           dominators_.dominates(access.getParent(), loop_.getLoopLatch());
  }

  bool can_expand(const llvm::SCEV* value) const {
    return !llvm::isa<llvm::SCEVCouldNotCompute>(value) && evolution_.isLoopInvariant(value, &loop_) &&
           expander_.isSafeToExpandAt(value, loop_.getLoopPreheader()->getTerminator());
  }

  std::optional<Range> range_of(CallInst& access) {
    const CallInst* read = reads_before_.lookup(&access);
    if (read != nullptr && !moved_.contains(read)) return std::nullopt;
    for (const llvm::Use& operand : access.args()) {
      if (operand.getOperandNo() != screen::kAddress && !loop_.isLoopInvariant(operand)) return std::nullopt;
    }
    llvm::Value* address = access.getArgOperand(screen::kAddress);
    Range range{&access, evolution_.getSCEV(address), nullptr};
    if (!can_expand(range.first)) {
      const auto* count = llvm::dyn_cast<llvm::ConstantInt>(access.getArgOperand(screen::kCount));
      if (count == nullptr || !count->isOne()) return std::nullopt;
      Assumptions more;
      const llvm::SCEVAddRecExpr* moving = evolution_.convertSCEVToAddRecWithPredicates(range.first, &loop_, more);
      if (moving == nullptr || moving->getLoop() != &loop_ || !moving->isAffine() || !are_likely(more))
        return std::nullopt;
      range = {&access, moving->getStart(), moving->getStepRecurrence(evolution_)};
      if (!can_expand(range.first) || !can_expand(range.step)) return std::nullopt;
      llvm::append_range(assumptions_, more);
    }
    moved_.insert(&access);
    return range;
  }

  // The ranges are right only if no index wraps around, which is tested first.
  void move(llvm::ArrayRef<Range> ranges, const llvm::SCEV* repeats) {
    llvm::Instruction* place = loop_.getLoopPreheader()->getTerminator();
    llvm::IRBuilder<> builder(place);
    const auto expand = [&](const llvm::SCEV* value) { return expander_.expandCodeFor(value, nullptr, place); };
    llvm::Value* group = ranges.front().access->getArgOperand(0);
    llvm::Value* wraps = builder.getFalse();
    for (const llvm::SCEVPredicate* assumption :
         llvm::SetVector<const llvm::SCEVPredicate*>(llvm::from_range, assumptions_))
      wraps = builder.CreateOr(expander_.expandCodeForPredicate(assumption, place), wraps);
    screen::require(builder, group, builder.CreateNot(wraps));
    llvm::Value* count = builder.CreateBinaryIntrinsic(
        llvm::Intrinsic::umin, builder.CreateZExt(expand(repeats), builder.getInt64Ty()), builder.getInt64(INT64_MAX));
    count = builder.CreateAdd(count, builder.getInt64(1));
    for (const auto& [access, first, step] : ranges) {
      access->setArgOperand(screen::kAddress, expand(first));
      if (step != nullptr) {
        access->setArgOperand(screen::kStep, expand(step));
        access->setArgOperand(screen::kCount, count);
      }
      access->moveBefore(place->getIterator());
    }
  }

  llvm::Loop& loop_;
  llvm::ScalarEvolution& evolution_;
  // Not a PredicatedScalarEvolution, which drops what it takes for implied, and errs where types differ.
  Assumptions assumptions_;
  llvm::SCEVExpander expander_{evolution_, "range"};
  const llvm::DominatorTree& dominators_;
  Accesses accesses_;
  llvm::SmallPtrSet<const llvm::Value*, 8> read_;         // objects
  llvm::SmallPtrSet<const llvm::Value*, 8> initialized_;  // objects with a write of bytes that were not just read
  llvm::DenseMap<const llvm::SCEV*, const CallInst*> last_reads_;
  llvm::DenseMap<const CallInst*, const CallInst*> reads_before_;  // of the other writes
  llvm::SmallPtrSet<const CallInst*, 8> moved_;
};

}  // namespace

void hoist_access_checks(llvm::Function& function) {
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  llvm::AssumptionCache assumptions(function);
  const llvm::TargetLibraryInfoImpl no_library(function.getParent()->getTargetTriple());
  llvm::TargetLibraryInfo library(no_library);
  llvm::ScalarEvolution evolution(function, library, assumptions, dominators, loops);
  const auto outer_first = loops.getLoopsInPreorder();
  for (llvm::Loop* loop : llvm::reverse(outer_first)) LoopChecks(*loop, evolution, dominators).hoist();
}

}  // namespace refcl::compiler::passes
