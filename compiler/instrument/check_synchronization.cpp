// Puts the checker's calls around whatever orders one work-item's accesses before another's. It works on the calls of
// built-ins, because the library drops the scopes and has barriers of its own.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "compiler/instrument/builtin_calls.hpp"
#include "compiler/instrument/frame.hpp"
#include "compiler/instrument/signatures.hpp"
#include "compiler/instrument/steps.hpp"
#include "compiler/ir/item_function.hpp"

namespace refcl::compiler::instrument {
namespace {

using abi::check::Reach;
using abi::check::Rule;
using builtins::AtomicAccess;

// Where a work-item is: work-items that meet at a barrier must have come by the same calls, in the same iterations.
class Positions {
 public:
  explicit Positions(const Frame& frame) : frame_(frame), dominators_(frame.function), loops_(dominators_) {}

  llvm::Value* at(Builder& builder) {
    constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;
    llvm::Value* hash = frame_.position;
    const auto add = [&](llvm::Value* term) {
      hash = builder.CreateAdd(builder.CreateMul(hash, builder.getInt64(kOdd)), term);
    };
    add(builder.getInt64(++call_count_));
    for (llvm::Loop* loop = loops_.getLoopFor(builder.GetInsertBlock()); loop != nullptr;
         loop = loop->getParentLoop()) {
      add(iteration_of(*loop));
    }
    return hash;
  }

 private:
  llvm::Value* iteration_of(const llvm::Loop& loop) {
    llvm::PHINode*& count = iterations_[&loop];
    if (count != nullptr) return count;
    llvm::BasicBlock* header = loop.getHeader();
    Builder builder(header, header->getFirstNonPHIIt());
    count = builder.CreatePHI(builder.getInt64Ty(), 2, "iteration");
    for (llvm::BasicBlock* from : llvm::predecessors(header)) {
      const int known = count->getBasicBlockIndex(from);
      builder.SetInsertPoint(from->getTerminator());
      count->addIncoming(known >= 0            ? count->getIncomingValue(known)
                         : loop.contains(from) ? builder.CreateAdd(count, builder.getInt64(1))
                                               : builder.getInt64(0),
                         from);
    }
    return count;
  }

  const Frame& frame_;
  const llvm::DominatorTree dominators_;
  const llvm::LoopInfo loops_;
  llvm::DenseMap<const llvm::Loop*, llvm::PHINode*> iterations_;
  std::uint64_t call_count_ = 0;
};

// Adds the checker's hooks before and after one call.
class CallHooks {
 public:
  CallHooks(const Frame& frame, llvm::CallInst& call)
      : frame_(frame), call_(call), builtin_(builtin_of(call)), before_(&call), after_(call.getNextNode()) {}

  void wait(Positions& positions) {
    const Kind kind = builtin_.kind;
    const bool is_sub_group = builtin_.scope == builtins::Scope::sub_group;
    llvm::Value* site = frame_.site(is_sub_group ? Operation::sub_group_wait : Operation::work_group_wait, call_);
    // Collective functions and waits for copies order none of the work-items' own accesses.
    llvm::Value* fences = kind == Kind::barrier ? argument(0) : number(0);
    llvm::Value* position = frame_.checks.divergence ? positions.at(before_) : before_.getInt64(0);
    const bool has_scope = kind == Kind::barrier && call_.arg_size() == 2 && frame_.checks.races;
    if (has_scope) frame_.call(before_, hook::fence, {frame_.item, fences, reach_of(argument(1)), reach(Reach::none)});
    if (kind == Kind::wait_for_copies) frame_.call(before_, hook::wait_for_copies, {argument(0), argument(1)});
    frame_.call(before_, hook::arrive, {frame_.item, site, fences, position});
    frame_.call(after_, hook::leave, {frame_.item, site});
    if (has_scope) frame_.call(after_, hook::fence, {frame_.item, fences, reach(Reach::none), reach_of(argument(1))});
  }

  // A step of lock step follows its position mark.
  void step() {
    frame_.call(before_, hook::arrive_at_step, {frame_.item, call_.getPrevNode()->getOperand(0)});
    frame_.call(after_, hook::leave_step, {frame_.item});
  }

  void require_uniform_arguments(Positions& positions) {
    llvm::Value* position = nullptr;
    for (unsigned index = 0; index < call_.arg_size(); ++index) {
      if ((builtin_.uniform_arguments >> index & 1) == 0 || llvm::isa<llvm::Constant>(argument(index))) continue;
      if (position == nullptr) position = positions.at(before_);
      const bool is_sub_group = builtin_.scope == builtins::Scope::sub_group;
      frame_.call(before_, hook::check_uniform,
                  {frame_.item, frame_.site(is_sub_group ? Operation::sub_group_wait : Operation::call, call_),
                   position, number(index), argument(index)});
    }
  }

  void require_valid_arguments() {
    const unsigned order = builtin_.ordering.order_argument;
    if (builtin_.takes_cluster_size) require(Rule::cluster_size, call_.arg_size() - 1);
    switch (builtin_.kind) {
      case Kind::barrier: return require(Rule::barrier_flags, 0);
      case Kind::fence: return require(Rule::fence_flags, 0);
      case Kind::async_copy: return call_.arg_size() == 5 ? require(Rule::stride, 3) : void();
      case Kind::broadcast:
        if (builtin_.scope == builtins::Scope::sub_group) return require(Rule::sub_group_local_id, 1);
        require(Rule::local_id_x, 1);
        require(Rule::local_id_y, 2);
        return require(Rule::local_id_z, 3);
      case Kind::atomic:
        if (spir::may_be_private(*argument(0)->stripPointerCasts()->getType())) require(Rule::atomic_object, 0);
        if (builtin_.access == AtomicAccess::load) require(Rule::load_order, order);
        if (builtin_.access == AtomicAccess::store) require(Rule::store_order, order);
        if (builtin_.access == AtomicAccess::compare_exchange) require(Rule::load_order, order + 1);
        return;
      default: return;
    }
  }

  // The library's events hold nothing, so the checker's can take their place.
  void start_copy() {
    llvm::Value* event =
        frame_.call(before_, hook::start_copy,
                    {frame_.item, frame_.site(Operation::start_copy, call_), argument(call_.arg_size() - 1)});
    call_.replaceAllUsesWith(before_.CreateIntToPtr(event, call_.getType()));
  }

  void fence() {
    if (builtin_.kind == Kind::legacy_fence) frame_.catalog.note_legacy_fence();
    frame_.call(before_, hook::fence,
                {frame_.item, argument(0), reach_unless(spir::kAcquire), reach_unless(spir::kRelease)});
  }

  void atomic() {
    const AtomicAccess access = builtin_.access;
    llvm::Value* releases = reach_unless(spir::kAcquire);
    llvm::Value* acquires = reach_unless(spir::kRelease);
    const bool is_local = argument(0)->stripPointerCasts()->getType()->getPointerAddressSpace() == spir::kLocal;
    if (llvm::Value* extent = reach_of(scope()); extent != reach(Reach::launch) && !is_local)
      frame_.call(before_, hook::limit_atomic, {extent});
    if (access != AtomicAccess::load) frame_.call(before_, hook::release, {frame_.item, argument(0), releases});
    if (access != AtomicAccess::store && is_result_used(access == AtomicAccess::compare_exchange))
      frame_.call(after_, hook::acquire, {frame_.item, argument(0), acquires});
  }

  void legacy_atomic() {
    frame_.call(before_, hook::release, {frame_.item, argument(0), reach(Reach::legacy)});
    if (is_result_used(false)) frame_.call(after_, hook::acquire, {frame_.item, argument(0), reach(Reach::legacy)});
  }

 private:
  // The call may end before that argument.
  void require(Rule rule, unsigned index) {
    if (index >= call_.arg_size()) return;
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(argument(index));
    if (known != nullptr && always_obeys(rule, known->getZExtValue())) return;
    frame_.call(
        before_, hook::check_argument,
        {frame_.item, frame_.site(Operation::call, call_), number(static_cast<std::uint32_t>(rule)), argument(index)});
  }

  // A work-item that ignores the value which it read cannot know of any earlier release, so it acquires nothing.
  bool is_result_used(bool stores_it) const { return stores_it || !call_.use_empty(); }

  llvm::Value* argument(unsigned index) const { return call_.getArgOperand(index); }
  llvm::Value* argument_or(unsigned index, std::uint32_t otherwise) {
    return index < call_.arg_size() ? argument(index) : number(otherwise);
  }
  llvm::Value* number(std::uint32_t value) { return before_.getInt32(value); }
  llvm::Value* reach(Reach value) { return number(static_cast<std::uint32_t>(value)); }
  llvm::Value* is_either(llvm::Value* value, std::uint32_t one, std::uint32_t other) {
    return before_.CreateOr(before_.CreateICmpEQ(value, number(one)), before_.CreateICmpEQ(value, number(other)));
  }
  llvm::Value* reach_of(llvm::Value* scope) {
    return before_.CreateSelect(is_either(scope, spir::kDevice, spir::kAllDevices), reach(Reach::launch),
                                reach(Reach::group));
  }
  llvm::Value* scope() { return argument_or(builtin_.ordering.scope_argument, builtin_.ordering.default_scope); }
  // How far an atomic function or a fence releases, if `opposite` is acquire, and the reverse.
  llvm::Value* reach_unless(spir::MemoryOrder opposite) {
    const builtins::Ordering& ordering = builtin_.ordering;
    llvm::Value* order = argument_or(ordering.order_argument, ordering.default_order);
    return before_.CreateSelect(is_either(order, spir::kRelaxed, opposite), reach(Reach::none), reach_of(scope()));
  }

  const Frame& frame_;
  llvm::CallInst& call_;
  const Builtin& builtin_;
  Builder before_;
  Builder after_;
};

}  // namespace

void check_synchronization(Frame& frame, const Signatures& signatures) {
  Positions positions(frame);
  for (llvm::CallInst* call : calls_in(frame.function)) {
    const Builtin& builtin = builtin_of(*call);
    const Kind kind = builtin.kind;
    CallHooks hooks(frame, *call);
    if (frame.checks.arguments) {
      hooks.require_uniform_arguments(positions);
      hooks.require_valid_arguments();
    }
    if (builtin.is_convergent) hooks.wait(positions);
    if (kind == Kind::async_copy) hooks.start_copy();
    if (calls_program_function(*call) && (frame.checks.divergence || frame.checks.arguments) &&
        signatures.may_wait(*call->getCalledFunction())) {
      Builder builder(call);
      frame.callee_positions[call] = positions.at(builder);
    }
    if (!frame.checks.races) continue;
    if (is_sub_group_barrier(*call)) hooks.step();  // the program's own are calls of a built-in
    if (kind == Kind::fence || kind == Kind::legacy_fence) hooks.fence();
    if (kind == Kind::atomic) hooks.atomic();
    if (kind == Kind::legacy_atomic) hooks.legacy_atomic();
  }
}

}  // namespace refcl::compiler::instrument
