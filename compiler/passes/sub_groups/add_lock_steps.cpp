// In lock step, all of a sub-group's work-items make one access before any makes the next. That shows only where two
// accesses may conflict, so a step, which is a sub-group barrier, goes only before the second of such a pair.
//
// Work-items may branch around a step, so it counts only for the rest of its block. A barrier of the program's counts
// for all that follows. Another step goes where work-items meet again after such an access. Without it the optimizer
// could make two successive branches the sides of one, which a tile takes in any order.
//
// Different arguments of the kernel are taken to be different memory.
#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>
#include <set>

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/sub_group_intrinsics.hpp"
#include "compiler/passes/sub_groups/passes.hpp"

namespace refcl::compiler::passes {
namespace {

using builtins::Kind;

struct Access {
  // Reads have the same effect in any order, and so have accumulations by one function.
  enum class Effect { reads, accumulates, writes };

  auto operator<=>(const Access&) const = default;

  const llvm::Value* object;  // a variable or a parameter, or null if that is not known
  unsigned space;
  Effect effect;
  const llvm::Function* function;  // that accumulates
};

using Accesses = std::set<Access>;
using Effect = Access::Effect;

// Of a private variable that holds a pointer: all that is stored in it, unless its address is taken.
std::optional<llvm::SmallVector<const llvm::Value*>> values_in(const llvm::Value& variable) {
  if (!llvm::isa<llvm::AllocaInst>(variable)) return std::nullopt;
  llvm::SmallVector<const llvm::Value*> values;
  for (const llvm::User* user : variable.users()) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
    if (store != nullptr && store->getValueOperand() != &variable) {
      values.push_back(store->getValueOperand());
    } else if (!llvm::isa<llvm::LoadInst, llvm::LifetimeIntrinsic>(user)) {
      return std::nullopt;
    }
  }
  return values;
}

// Adds an access for each object in shared memory that the pointer may point into.
void add_accesses(Accesses& accesses, const llvm::Value* pointer, Effect effect,
                  const llvm::Function* function = nullptr) {
  if (effect != Effect::accumulates) function = nullptr;
  const unsigned space = pointer->getType()->getPointerAddressSpace();
  if (space == spir::kPrivate || space == spir::kConstant) return;
  llvm::SmallPtrSet<const llvm::Value*, 8> seen;
  llvm::SmallVector<const llvm::Value*> pending = {pointer};
  while (!pending.empty()) {
    const llvm::Value* object = llvm::getUnderlyingObject(pending.pop_back_val(), /*MaxLookup=*/0);
    if (!seen.insert(object).second || llvm::isa<llvm::AllocaInst>(object)) continue;
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(object);
    if (const auto values = load != nullptr ? values_in(*load->getPointerOperand()) : std::nullopt) {
      pending.append(*values);
    } else if (llvm::isa<llvm::Argument, llvm::GlobalVariable>(object) && object->getType()->isPointerTy()) {
      accesses.insert({object, object->getType()->getPointerAddressSpace(), effect, function});
    } else {
      accesses.insert({nullptr, space, effect, function});
    }
  }
}

Effect effect_of(const llvm::CallInst& call, const builtins::Builtin& builtin, unsigned argument) {
  if (builtin.kind == Kind::load || builtin.kind == Kind::block_read) return Effect::reads;
  if (builtin.kind != Kind::atomic && builtin.kind != Kind::legacy_atomic) return Effect::writes;
  if (builtin.access == builtins::AtomicAccess::load) return Effect::reads;
  const bool only_updates = builtin.access == builtins::AtomicAccess::update && argument == 0 && call.use_empty();
  return only_updates && !builtin.replaces ? Effect::accumulates : Effect::writes;
}

bool accesses_memory(const builtins::Builtin& builtin) {
  return builtin.second_result != builtins::SecondResult::none ||
         llvm::is_contained({Kind::load, Kind::store, Kind::block_read, Kind::block_write, Kind::atomic_init,
                             Kind::atomic, Kind::legacy_atomic},
                            builtin.kind);
}

bool is_program_barrier(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const builtins::Builtin* builtin = call != nullptr ? builtins::row_of(call->getCalledFunction()) : nullptr;
  return builtin != nullptr && builtin->kind == Kind::barrier;
}

class Steps {
 public:
  explicit Steps(const llvm::Function& kernel) : body_name_((spir::kKernelBodyPrefix + kernel.getName()).str()) {}

  // Adds the steps to a function and to those that it calls, once. Returns all their accesses.
  const Accesses& add_to(llvm::Function& function) {
    const auto [entry, is_new] = summaries_.try_emplace(&function);
    if (!is_new) return entry->second;
    split_copies(function);
    llvm::DenseMap<const llvm::Instruction*, Accesses> accesses;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      Accesses own = accesses_of(instruction);
      entry->second.insert(own.begin(), own.end());
      if (!own.empty()) accesses[&instruction] = std::move(own);
    }
    Places steps = find_steps(function, accesses);
    add_meetings(steps, function, accesses);
    for (llvm::Instruction* next : steps) {
      llvm::IRBuilder<> builder(next);
      call_sub_group_barrier(builder);
    }
    return entry->second;
  }

 private:
  using ByInstruction = llvm::DenseMap<const llvm::Instruction*, Accesses>;

  using ByBlock = std::map<const llvm::BasicBlock*, Accesses>;
  using Places = llvm::SetVector<llvm::Instruction*>;

  // A structure's assignment reads before it writes, as a number's does.
  void split_copies(llvm::Function& function) const {
    llvm::SmallVector<llvm::Instruction*> whole;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction);
      if (copy == nullptr || !llvm::isa<llvm::ConstantInt>(copy->getLength())) continue;
      Accesses read;
      Accesses written;
      add_accesses(read, copy->getRawSource(), Effect::reads);
      add_accesses(written, copy->getRawDest(), Effect::writes);
      if (!conflict(read, written)) continue;
      llvm::IRBuilder<> builder(&function.front(), function.front().begin());
      llvm::AllocaInst* value = builder.CreateAlloca(
          llvm::ArrayType::get(builder.getInt8Ty(), llvm::cast<llvm::ConstantInt>(copy->getLength())->getZExtValue()));
      builder.SetInsertPoint(copy);
      builder.CreateMemCpy(value, llvm::Align(1), copy->getRawSource(), copy->getSourceAlign(), copy->getLength());
      builder.CreateMemCpy(copy->getRawDest(), copy->getDestAlign(), value, llvm::Align(1), copy->getLength());
      whole.push_back(copy);
    }
    for (llvm::Instruction* copy : whole) copy->eraseFromParent();
  }

  Accesses accesses_of(llvm::Instruction& instruction) {
    Accesses accesses;
    if (const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction)) {
      add_accesses(accesses, pointer, llvm::isa<llvm::LoadInst>(instruction) ? Effect::reads : Effect::writes);
    } else if (const auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
      add_accesses(accesses, block->getRawDest(), Effect::writes);
      if (llvm::isa<llvm::MemTransferInst>(block)) add_accesses(accesses, block->getArgOperand(1), Effect::reads);
    } else if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
      add_call(accesses, *call);
    } else if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
      add_accesses(accesses, instruction.getOperand(0), Effect::writes);
    }
    return accesses;
  }

  void add_call(Accesses& accesses, const llvm::CallInst& call) {
    llvm::Function* callee = call.getCalledFunction();
    if (const builtins::Builtin* builtin = builtins::row_of(callee); builtin && accesses_memory(*builtin)) {
      for (const auto [index, argument] : llvm::enumerate(call.args())) {
        if (argument->getType()->isPointerTy())
          add_accesses(accesses, argument, effect_of(call, *builtin, index), callee);
      }
    }
    if (callee == nullptr || callee->isDeclaration()) return;
    for (const Access& inner : add_to(*callee)) {
      if (const auto* parameter = llvm::dyn_cast_or_null<llvm::Argument>(inner.object)) {
        add_accesses(accesses, call.getArgOperand(parameter->getArgNo()), inner.effect, inner.function);
      } else {
        accesses.insert(inner);
      }
    }
  }

  // A parameter of any function but the kernel may point anywhere.
  bool is_distinct(const llvm::Value* object) const {
    const auto* parameter = llvm::dyn_cast_or_null<llvm::Argument>(object);
    if (parameter == nullptr) return object != nullptr;
    return spir::is_kernel(*parameter->getParent()) || parameter->getParent()->getName() == body_name_;
  }

  bool conflict(const Access& one, const Access& other) const {
    if (one.effect == other.effect && one.effect != Effect::writes && one.function == other.function) return false;
    if (one.space != other.space && one.space != spir::kGeneric && other.space != spir::kGeneric) return false;
    return one.object == other.object || !is_distinct(one.object) || !is_distinct(other.object);
  }

  bool conflict(const Accesses& earlier, const Accesses& later) const {
    return llvm::any_of(earlier, [&](const Access& one) {
      return llvm::any_of(later, [&](const Access& other) { return conflict(one, other); });
    });
  }

  static void pass(Accesses& open, const llvm::Instruction& instruction, const ByInstruction& accesses) {
    if (is_program_barrier(instruction)) open.clear();
    open.merge(accesses.lookup(&instruction));
  }

  // For each block, the accesses that can come before it, or after it, with no barrier in between.
  template <bool kIsBefore>
  static ByBlock find_near(llvm::Function& function, const ByInstruction& accesses) {
    ByBlock near;
    const llvm::ReversePostOrderTraversal<llvm::Function*> order(&function);
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (const llvm::BasicBlock* block : llvm::reverse_conditionally(order, !kIsBefore)) {
        Accesses open = near[block];
        for (const llvm::Instruction& instruction : llvm::reverse_conditionally(*block, !kIsBefore))
          pass(open, instruction, accesses);
        using Way = std::conditional_t<kIsBefore, const llvm::BasicBlock*, llvm::Inverse<const llvm::BasicBlock*>>;
        for (const llvm::BasicBlock* next : llvm::children<Way>(block)) {
          for (const Access& access : open) has_grown |= near[next].insert(access).second;
        }
      }
    }
    return near;
  }

  Places find_steps(llvm::Function& function, const ByInstruction& accesses) const {
    Places steps;
    ByBlock earlier = find_near<true>(function, accesses);
    for (llvm::BasicBlock& block : function) {
      Accesses& open = earlier[&block];
      for (llvm::Instruction& instruction : block) {
        if (conflict(open, accesses.lookup(&instruction))) {
          steps.insert(&instruction);
          open.clear();
        }
        pass(open, instruction, accesses);
      }
    }
    return steps;
  }

  // The accesses between a block at which branches join and the last that all work-items have passed.
  static Accesses in_branches_to(const llvm::BasicBlock& join, const llvm::DominatorTree& dominators,
                                 const ByInstruction& accesses) {
    Accesses found;
    if (!join.hasNPredecessorsOrMore(2) || !dominators.isReachableFromEntry(&join)) return found;
    llvm::df_iterator_default_set<const llvm::BasicBlock*> seen;
    seen.insert(dominators.getNode(&join)->getIDom()->getBlock());
    for (const llvm::BasicBlock* block : llvm::drop_begin(llvm::inverse_depth_first_ext(&join, seen))) {
      if (dominators.dominates(&join, block)) continue;  // of a loop that starts there
      for (const llvm::Instruction& instruction : *block) found.merge(accesses.lookup(&instruction));
    }
    return found;
  }

  // A function of the program's may end with a branch.
  void add_meetings(Places& steps, llvm::Function& function, const ByInstruction& accesses) const {
    const llvm::DominatorTree dominators(function);
    ByBlock later = find_near<false>(function, accesses);
    for (llvm::BasicBlock& block : function) {
      Accesses& open = later[&block];
      for (llvm::Instruction& instruction : llvm::reverse(block)) {
        const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
        if (callee != nullptr && callee->size() > 1 && conflict(accesses.lookup(call), open))
          steps.insert(instruction.getNextNode());
        pass(open, instruction, accesses);
      }
      if (!open.empty() && conflict(in_branches_to(block, dominators, accesses), open))
        steps.insert(&*block.getFirstInsertionPt());
    }
  }

  const std::string body_name_;
  std::map<const llvm::Function*, Accesses> summaries_;
};

}  // namespace

void add_lock_steps(llvm::Function& kernel) { Steps(kernel).add_to(kernel); }

}  // namespace refcl::compiler::passes
