// Puts the checker's calls around whatever orders one work-item's accesses before another's. It works on the calls of
// built-ins, because the library drops the scopes and has barriers of its own.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "compiler/instrument/builtin_calls.hpp"
#include "compiler/instrument/frame.hpp"
#include "compiler/instrument/signatures.hpp"
#include "compiler/instrument/steps.hpp"

namespace refcl::compiler::instrument {
namespace {

using abi::check::Reach;

// As in Clang's opencl-c-base.h.
enum Order : std::uint32_t { kRelaxed = 0, kAcquire = 2, kRelease = 3, kSequential = 5 };
enum Scope : std::uint32_t { kDevice = 2, kAllDevices = 3 };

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

// The code around one call.
class Surroundings {
 public:
  Surroundings(const Frame& frame, llvm::CallInst& call)
      : frame_(frame), call_(call), name_(name_of(call)), before_(&call), after_(call.getNextNode()) {}

  void wait(CallKind kind, Positions& positions) {
    const bool is_sub_group = name_.starts_with("sub_group_");
    llvm::Value* site = frame_.site(is_sub_group ? Operation::sub_group_wait : Operation::work_group_wait, call_);
    // Collective functions and waits for copies order none of the work-items' own accesses.
    llvm::Value* fences = kind == CallKind::barrier ? argument(0) : number(0);
    llvm::Value* position = frame_.checks.divergence ? positions.at(before_) : before_.getInt64(0);
    const bool has_scope = kind == CallKind::barrier && call_.arg_size() == 2 && frame_.checks.races;
    if (has_scope) frame_.call(before_, hook::fence, {frame_.item, fences, reach_of(argument(1)), reach(Reach::none)});
    if (kind == CallKind::wait_for_copies) frame_.call(before_, hook::wait_for_copies, {argument(0), argument(1)});
    frame_.call(before_, hook::arrive, {frame_.item, site, fences, position});
    frame_.call(after_, hook::leave, {frame_.item, site});
    if (has_scope) frame_.call(after_, hook::fence, {frame_.item, fences, reach(Reach::none), reach_of(argument(1))});
  }

  // The library's events hold nothing, so the checker's can take their place.
  void start_copy() {
    llvm::Value* event =
        frame_.call(before_, hook::start_copy,
                    {frame_.item, frame_.site(Operation::start_copy, call_), argument(call_.arg_size() - 1)});
    call_.replaceAllUsesWith(before_.CreateIntToPtr(event, call_.getType()));
  }

  void fence() {
    const bool is_legacy = call_.arg_size() == 1;
    const Order legacy_order = name_ == "mem_fence" ? kSequential : name_ == "read_mem_fence" ? kAcquire : kRelease;
    llvm::Value* order = is_legacy ? number(legacy_order) : argument(1);
    llvm::Value* scope = is_legacy ? number(kDevice) : argument(2);
    frame_.call(before_, hook::fence,
                {frame_.item, argument(0), reach_unless(kAcquire, order, scope), reach_unless(kRelease, order, scope)});
  }

  void atomic() {
    const bool is_load = name_.starts_with("atomic_load");
    const bool is_store = name_.starts_with("atomic_store") || name_.starts_with("atomic_flag_clear");
    const bool compares = name_.starts_with("atomic_compare_");
    const unsigned order_index = compares ? 3 : is_load || name_.starts_with("atomic_flag_") ? 1 : 2;
    const unsigned scope_index = order_index + (compares ? 2 : 1);
    llvm::Value* order = order_index < call_.arg_size() ? argument(order_index) : number(kSequential);
    llvm::Value* scope = scope_index < call_.arg_size() ? argument(scope_index) : number(kDevice);
    llvm::Value* releases = reach_unless(kAcquire, order, scope);
    llvm::Value* acquires = reach_unless(kRelease, order, scope);
    if (!is_load) frame_.call(before_, hook::release, {frame_.item, argument(0), releases});
    if (!is_store && is_result_used(compares)) frame_.call(after_, hook::acquire, {frame_.item, argument(0), acquires});
  }

  void legacy_atomic() {
    frame_.call(before_, hook::release, {frame_.item, argument(0), reach(Reach::legacy)});
    if (is_result_used(false)) frame_.call(after_, hook::acquire, {frame_.item, argument(0), reach(Reach::legacy)});
  }

 private:
  // A work-item that ignores what it read cannot rely on having come after anyone.
  bool is_result_used(bool stores_it) const { return stores_it || !call_.use_empty(); }

  llvm::Value* argument(unsigned index) const { return call_.getArgOperand(index); }
  llvm::Value* number(std::uint32_t value) { return before_.getInt32(value); }
  llvm::Value* reach(Reach value) { return number(static_cast<std::uint32_t>(value)); }
  llvm::Value* is_either(llvm::Value* value, std::uint32_t one, std::uint32_t other) {
    return before_.CreateOr(before_.CreateICmpEQ(value, number(one)), before_.CreateICmpEQ(value, number(other)));
  }
  llvm::Value* reach_of(llvm::Value* scope) {
    return before_.CreateSelect(is_either(scope, kDevice, kAllDevices), reach(Reach::launch), reach(Reach::group));
  }
  llvm::Value* reach_unless(Order opposite, llvm::Value* order, llvm::Value* scope) {
    return before_.CreateSelect(is_either(order, kRelaxed, opposite), reach(Reach::none), reach_of(scope));
  }

  const Frame& frame_;
  llvm::CallInst& call_;
  const llvm::StringRef name_;
  Builder before_;
  Builder after_;
};

}  // namespace

void check_synchronization(Frame& frame, const Signatures& signatures) {
  Positions positions(frame);
  for (llvm::CallInst* call : calls_in(frame.function)) {
    const CallKind kind = kind_of(*call);
    Surroundings surroundings(frame, *call);
    if (waits(kind)) surroundings.wait(kind, positions);
    if (kind == CallKind::async_copy) surroundings.start_copy();
    if (kind == CallKind::program && frame.checks.divergence && signatures.may_wait(*call->getCalledFunction())) {
      Builder builder(call);
      frame.callee_positions[call] = positions.at(builder);
    }
    if (!frame.checks.races) continue;
    if (kind == CallKind::fence) surroundings.fence();
    if (kind == CallKind::atomic) surroundings.atomic();
    if (kind == CallKind::legacy_atomic) surroundings.legacy_atomic();
  }
}

}  // namespace refcl::compiler::instrument
