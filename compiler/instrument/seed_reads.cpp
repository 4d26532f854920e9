// Finds the plain reads that only give a compare-and-swap loop its first guess. If such a read gets a stale or torn
// value, the swap fails and the loop goes round again.
#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/instrument/builtin_calls.hpp"
#include "compiler/instrument/steps.hpp"
#include "compiler/ir/has_loop.hpp"

namespace refcl::compiler::instrument {
namespace {

constexpr const char* kSeed = "refcl.seed";
constexpr const char* kOverwritten = "refcl.overwritten";

bool is_builtin_swap(const llvm::CallInst* call) {
  return builtin_of(*call).access == builtins::AtomicAccess::compare_exchange;
}

// Many programs wrap the built-in in a function of their own, and keep the loop outside.
bool is_swap(const llvm::CallInst& call) {
  if (!calls_program_function(call)) return is_builtin_swap(&call);
  llvm::Function& callee = *call.getCalledFunction();
  return llvm::any_of(calls_in(callee), is_builtin_swap) && !has_loop(callee);
}

bool is_shared_pointer(const llvm::Value& value) {
  return value.getType()->isPointerTy() && !llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(&value));
}

// A pointer that comes from memory or from a call may be to any object.
bool may_be_swapped(const llvm::LoadInst& read, const llvm::CallInst& swap) {
  const llvm::Value* object = llvm::getUnderlyingObject(read.getPointerOperand());
  return is_shared_pointer(*read.getPointerOperand()) && llvm::any_of(swap.args(), [&](const llvm::Value* argument) {
           if (!is_shared_pointer(*argument)) return false;
           const llvm::Value* other = llvm::getUnderlyingObject(argument);
           return other == object || llvm::isa<llvm::Instruction>(other) || llvm::isa<llvm::Instruction>(object);
         });
}

// Follows all that is computed from one read, through private variables too.
class Slice {
 public:
  Slice(const llvm::CallInst& swap, const llvm::Loop& loop, const llvm::DominatorTree& dominators)
      : swap_(swap), loop_(loop), dominators_(dominators) {}

  bool only_seeds(const llvm::LoadInst& read) {
    add(&read, loop_.contains(&read));
    while (!pending_.empty()) {
      const auto [value, is_replaced] = pending_.pop_back_val();
      for (const llvm::Use& use : value->uses()) {
        // After the loop, what it kept replacing is the value that the swap has confirmed.
        if (is_replaced && is_after_loop(*llvm::cast<llvm::Instruction>(use.getUser()))) continue;
        if (!follow(use, is_replaced)) return false;
      }
    }
    return is_expected_;
  }

 private:
  void add(const llvm::Value* value, bool is_replaced) {
    if (seen_[is_replaced ? 1 : 0].insert(value).second) pending_.emplace_back(value, is_replaced);
  }

  // Addresses of private variables are in the slice for what they hold.
  bool follow(const llvm::Use& use, bool is_replaced) {
    const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    const auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (call != nullptr && call->getCalledFunction() == swap_.getCalledFunction()) {
      is_expected_ = is_expected_ || use.getOperandNo() == 1 || calls_program_function(*call);
      return !is_shared_pointer(*use);
    }
    if (llvm::isa<llvm::StoreInst, llvm::MemTransferInst>(user)) {
      const llvm::Use& target = user->getOperandUse(llvm::isa<llvm::StoreInst>(user) ? 1 : 0);
      const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObject(target));
      if (variable != nullptr && &use != &target) add(variable, is_replaced || is_written_in_loop(*variable));
      return variable != nullptr;
    }
    if (call != nullptr && !only_computes(*call)) return false;
    if (user->isTerminator()) return !llvm::isa<llvm::ReturnInst>(user) && (is_replaced || leads_to_loop(*user));
    add(user, is_replaced || (llvm::isa<llvm::PHINode>(user) && joins_loop(*llvm::cast<llvm::PHINode>(user))));
    return true;
  }

  // A function of the program's may be the operation that the loop applies.
  bool only_computes(const llvm::CallInst& call) const {
    if (calls_program_function(call)) return !call.getType()->isVoidTy();
    return llvm::is_contained({Kind::computation, Kind::selection, Kind::bit_selection}, builtin_of(call).kind);
  }

  bool is_after_loop(const llvm::Instruction& user) const {
    return !loop_.contains(&user) && (dominators_.dominates(loop_.getHeader(), user.getParent()) ||
                                      !llvm::isPotentiallyReachable(&user, &swap_, nullptr, &dominators_));
  }

  bool joins_loop(const llvm::PHINode& phi) const {
    return llvm::any_of(phi.blocks(), [&](const llvm::BasicBlock* from) { return loop_.contains(from); });
  }

  // As in `if (old < new) do { ... } while (...)`, where nothing but the loop depends on the branch.
  bool leads_to_loop(const llvm::Instruction& branch) const {
    const llvm::BasicBlock* before = loop_.getLoopPredecessor();
    return loop_.contains(&branch) || branch.getParent() == before ||
           (before != nullptr && before->getSinglePredecessor() == branch.getParent());
  }

  bool is_written_in_loop(const llvm::Value& address) const {
    return llvm::any_of(address.users(), [&](const llvm::User* user) {
      if (llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst>(user)) return is_written_in_loop(*user);
      const auto* instruction = llvm::cast<llvm::Instruction>(user);
      return loop_.contains(instruction) && (instruction == &swap_ || llvm::isa<llvm::StoreInst>(user));
    });
  }

  const llvm::CallInst& swap_;
  const llvm::Loop& loop_;
  const llvm::DominatorTree& dominators_;
  std::array<llvm::DenseSet<const llvm::Value*>, 2> seen_;
  llvm::SmallVector<std::pair<const llvm::Value*, bool>> pending_;
  bool is_expected_ = false;
};

// Whether the loop swaps in a value that does not depend on the old one, and so amounts to an atomic store.
bool is_only_a_guess(const llvm::LoadInst& read, const llvm::CallInst& swap) {
  const auto is_result = [&](const llvm::Value* value) {
    const auto* cast = llvm::dyn_cast<llvm::BitCastInst>(value);
    return (cast != nullptr ? cast->getOperand(0) : value) == &swap;
  };
  llvm::SmallPtrSet<const llvm::Value*, 8> seen = {&read};
  for (llvm::SmallVector<const llvm::Value*> pending = {&read}; !pending.empty();) {
    for (const llvm::Use& use : pending.pop_back_val()->uses()) {
      const llvm::User* user = use.getUser();
      const auto* test = llvm::dyn_cast<llvm::ICmpInst>(user);
      if (llvm::isa<llvm::PHINode, llvm::BitCastInst>(user)) {
        if (seen.insert(user).second) pending.push_back(user);
      } else if (test != nullptr ? !test->isEquality() || !is_result(test->getOperand(1 - use.getOperandNo()))
                                 : user != &swap || use.getOperandNo() != 1) {
        return false;
      }
    }
  }
  return is_builtin_swap(&swap) && llvm::all_of(swap.users(), [&](const llvm::User* user) {
           return seen.contains(user) || llvm::isa<llvm::ICmpInst>(user);
         });
}

}  // namespace

void mark_seed_reads(llvm::Function& function) {
  llvm::SmallVector<llvm::CallInst*> swaps = calls_in(function);
  llvm::erase_if(swaps, [](const llvm::CallInst* call) { return !is_swap(*call); });
  if (swaps.empty()) return;
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  for (const llvm::CallInst* swap : swaps) {
    const llvm::Loop* loop = loops.getLoopFor(swap->getParent());
    if (loop == nullptr) continue;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* read = llvm::dyn_cast<llvm::LoadInst>(&instruction);
      if (read != nullptr && may_be_swapped(*read, *swap) && Slice(*swap, *loop, dominators).only_seeds(*read)) {
        read->setMetadata(kSeed, llvm::MDNode::get(function.getContext(), {}));
        if (is_only_a_guess(*read, *swap)) read->setMetadata(kOverwritten, read->getMetadata(kSeed));
      }
    }
  }
}

bool is_seed_read(const llvm::Instruction& access) { return access.hasMetadata(kSeed); }

bool is_overwritten_unseen(const llvm::Instruction& read) { return read.hasMetadata(kOverwritten); }

}  // namespace refcl::compiler::instrument
