// Inlines from the leaves of the call graph upwards. OpenCL C has neither recursion nor indirect calls.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <stdexcept>

#include "compiler/ir/item_function.hpp"
#include "compiler/ir/sub_group_intrinsics.hpp"
#include "compiler/passes/optimize/optimizer.hpp"
#include "compiler/passes/optimize/passes.hpp"

namespace refcl::compiler::passes {
namespace {

// In instructions: a function this small is always inlined, and a larger one if all its copies add no more than this.
constexpr std::uint64_t kSmallFunction = 40;
constexpr std::uint64_t kGrowthPerFunction = 3000;
constexpr std::uint64_t kGrowthPerWideFunction = 12000;

// In instructions: all the copies of functions that must be inlined, which each level of calls can double.
constexpr std::uint64_t kMaxForcedGrowth = 1'000'000;

// Working from the leaves copies code once for each level above it. So below this depth, a function with one call is
// inlined before its own calls are. That is not done throughout, as `restrict` would not reach into those calls.
constexpr unsigned kDeepestFromLeaves = 16;

// Such a chain of calls is inlined in pieces of this many levels, as LLVM is slow over branches that nest deeper.
constexpr unsigned kLevelsInPiece = 64;

bool calls_definition(const llvm::CallBase& call) {
  const llvm::Function* callee = call.getCalledFunction();
  if (callee == nullptr) {
    throw std::runtime_error("a call of '" + call.getCalledOperand()->getName().str() +
                             "' does not match its definition");
  }
  return !callee->isDeclaration();
}

struct PendingCall {
  llvm::CallBase* call;
  unsigned depth;  // of the callee, below the item function
};

llvm::SmallVector<PendingCall> calls_of_definitions(llvm::Function& function, unsigned depth) {
  llvm::SmallVector<PendingCall> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call != nullptr && calls_definition(*call)) calls.push_back({call, depth + 1});
  }
  return calls;
}

bool needs_work_item(const llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call == nullptr) return false;
    const llvm::StringRef name = call->getCalledOperand()->getName();
    return is_barrier(instruction) || is_sub_group_intrinsic(instruction) ||
           llvm::any_of(kParameterIntrinsics, [&](const auto& intrinsic) { return name == intrinsic.name; });
  });
}

std::uint64_t frame_size(const llvm::Function& function) {
  const llvm::DataLayout& types = function.getDataLayout();
  std::uint64_t size = 0;
  for (const llvm::Argument& parameter : function.args()) {
    size = llvm::SaturatingAdd(size, parameter.getPassPointeeByValueCopySize(types));
  }
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable == nullptr) continue;
    if (!variable->isStaticAlloca()) throw std::runtime_error("it allocates private memory at run time");
    size = llvm::SaturatingAdd(size, variable->getAllocationSize(types)->getFixedValue(), variable->getAlign().value());
  }
  return size;
}

bool goes_into_its_only_user(const llvm::Function& function, unsigned depth) {
  return function.hasOneUse() && !function.hasFnAttribute(llvm::Attribute::NoInline) && depth % kLevelsInPiece != 0;
}

std::uint64_t growth_by_inlining(const llvm::Function& function) {
  return std::uint64_t{function.getInstructionCount()} * (function.getNumUses() - 1);
}

bool is_worth_inlining(const llvm::Function& function, unsigned depth, std::uint64_t growth) {
  if (function.hasOneUse()) return goes_into_its_only_user(function, depth);
  if (function.hasFnAttribute(llvm::Attribute::NoInline)) return false;
  return function.getInstructionCount() <= kSmallFunction || growth_by_inlining(function) <= growth;
}

class Inliner {
 public:
  Inliner(Optimizer& optimizer, std::uint64_t growth) : optimizer_(optimizer), growth_(growth) {}

  void inline_into(llvm::Function& function, unsigned depth) {
    promote_scalars(function);  // less to copy
    auto calls = calls_of_definitions(function, depth);
    // Backwards, because inlining moves all that follows the call in its block.
    while (!calls.empty()) {
      const auto [call, callee_depth] = calls.pop_back_val();
      llvm::Function& callee = *call->getCalledFunction();
      const bool is_early = callee_depth > kDeepestFromLeaves && goes_into_its_only_user(callee, callee_depth) &&
                            !started_.contains(&callee);
      if (is_early) {
        promote_scalars(callee);
      } else if (!decide(callee, callee_depth)) {
        continue;
      }
      llvm::InlineFunctionInfo info;
      const llvm::InlineResult result = llvm::InlineFunction(*call, info);
      if (!result.isSuccess()) throw std::runtime_error(std::string("cannot inline: ") + result.getFailureReason());
      for (llvm::CallBase* inner : info.InlinedCallSites) {
        if (is_early && calls_definition(*inner)) calls.push_back({inner, callee_depth + 1});
      }
      // At once, or a chain of calls would leave a copy of its whole tail at each level.
      if (callee.use_empty()) erase(callee);
    }
  }

  // Only a block literal can still hold the address of one that was inlined, and nothing calls through it.
  void erase_all_but_called(llvm::Function& item) const {
    for (llvm::Function& function : llvm::make_early_inc_range(*item.getParent())) {
      if (&function == &item || function.isDeclaration() || called_.contains(&function)) continue;
      function.replaceAllUsesWith(llvm::Constant::getNullValue(function.getType()));
      function.eraseFromParent();
    }
  }

 private:
  void erase(llvm::Function& function) {
    started_.erase(&function);
    inlined_.erase(&function);
    function.eraseFromParent();
  }

  // Whether to inline the function. The first time, it is finished and tidied, so that its true size counts.
  bool decide(llvm::Function& function, unsigned depth) {
    if (inlined_.contains(&function)) return true;
    if (called_.contains(&function)) return false;
    if (!started_.insert(&function).second) throw std::runtime_error("it is recursive");
    inline_into(function, depth);
    // Code with a single user is tidied as part of that user.
    if (!goes_into_its_only_user(function, depth)) optimizer_.tidy(function);

    const std::uint64_t frame = frame_size(function);
    const bool is_worth_it = is_worth_inlining(function, depth, growth_);
    const bool inlines = is_worth_it || frame > stack_left_ || needs_work_item(function);
    if (inlines && !is_worth_it) forced_growth_ += growth_by_inlining(function);
    if (forced_growth_ > kMaxForcedGrowth)
      throw std::runtime_error(
          "it is too large once the functions that need their work-item or much stack are inlined");
    if (!inlines) stack_left_ -= frame;
    (inlines ? inlined_ : called_).insert(&function);
    return inlines;
  }

  Optimizer& optimizer_;
  const std::uint64_t growth_;
  std::uint64_t forced_growth_ = 0;
  llvm::SmallPtrSet<llvm::Function*, 16> started_;
  llvm::SmallPtrSet<llvm::Function*, 16> inlined_;
  llvm::SmallPtrSet<llvm::Function*, 16> called_;
  std::uint64_t stack_left_ = kStackBudget;  // as if all the functions that stay were running at once
};

}  // namespace

void inline_calls(llvm::Function& item, Optimizer& optimizer, bool is_wide) {
  Inliner inliner(optimizer, is_wide ? kGrowthPerWideFunction : kGrowthPerFunction);
  inliner.inline_into(item, 0);
  inliner.erase_all_but_called(item);
}

}  // namespace refcl::compiler::passes
