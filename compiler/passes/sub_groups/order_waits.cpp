// Gives each wait of a sub-group a position: its place in the source, as if every function were inlined. The scheduler
// lets those work-items of a sub-group go on that wait at the earliest position. So work-items that a branch has parted
// meet again at the first wait after it. A loop with a wait gets another at its end, so that none starts the next
// iteration before the others have finished this one.
//
// Clang lays blocks out in the order of the source. The optimizer does not keep that, but it keeps the marks.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <stdexcept>

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/item_function.hpp"
#include "compiler/ir/sub_group_intrinsics.hpp"
#include "compiler/passes/sub_groups/passes.hpp"
#include "compiler/passes/sub_groups/source_loop.hpp"

namespace refcl::compiler::passes {
namespace {

constexpr llvm::StringLiteral kUnstructuredFlag = "refcl.unstructured_waits";

// In instructions: all the copies of functions with waits, which each level of calls can double.
constexpr std::uint64_t kMaxGrowth = 1'000'000;

// What a piece of code does, with all that it calls.
enum Trait : unsigned {
  kWaits = 1,
  kIsPartial = 2,  // it matters which work-items are active
  kSteps = 4,      // of lock step
  kWatches = 8,    // it can see what another work-item does meanwhile
  kSpins = 16,     // and that in a loop
};

llvm::Function* program_callee(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && !callee->isDeclaration() ? callee : nullptr;
}

unsigned own_traits(const llvm::Instruction& instruction) {
  using builtins::Kind;
  if (is_sub_group_barrier(instruction)) return kWaits | kSteps;
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const builtins::Builtin* builtin = call != nullptr ? builtins::row_of(call->getCalledFunction()) : nullptr;
  if (builtin != nullptr && builtin->is_partial) return kWaits | kIsPartial;
  if (builtin != nullptr && builtin->is_convergent && builtin->scope == builtins::Scope::sub_group) return kWaits;
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
  const bool is_atomic = builtin != nullptr ? builtin->kind == Kind::atomic || builtin->kind == Kind::legacy_atomic
                                            : instruction.isAtomic();
  const bool is_volatile = load != nullptr && load->isVolatile() && load->getPointerAddressSpace() != spir::kPrivate;
  return (is_atomic || is_volatile) && !instruction.use_empty() ? kWatches : 0U;
}

// Any other kernel cannot tell which work-items are in different sub-groups, and so cannot count on their progress.
bool knows_of_sub_groups(const llvm::Function& function) {
  const builtins::Builtin* builtin = builtins::row_of(&function);
  if (builtin == nullptr) return function.getName() == kSubGroupBarrier;
  return builtin->scope == builtins::Scope::sub_group || builtin->query == builtins::Query::sub_group_count;
}

void add_marks(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (!is_sub_group_call(instruction) && (own_traits(instruction) & kWaits) == 0) continue;
    llvm::IRBuilder<> builder(&instruction);
    mark_position(builder, 0);
  }
}

class Ordering {
 public:
  unsigned traits_of(llvm::Function& function) {
    if (const auto known = traits_.find(&function); known != traits_.end()) {
      if (!known->second) throw std::runtime_error("it is recursive");
      return *known->second;
    }
    traits_[&function] = std::nullopt;
    unsigned traits = 0;
    for (const llvm::BasicBlock& block : function) traits |= traits_of(block);
    for (llvm::BasicBlock* header : SourceLoop::headers(function)) {
      if ((traits & kWatches) != 0 && (traits_of(SourceLoop(*header)) & kWatches) != 0) traits |= kSpins | kWaits;
    }
    traits_[&function] = traits;
    return traits;
  }

  void add_waits_to_loops(llvm::Function& function) {
    if (function.isDeclaration() || (traits_of(function) & kWaits) == 0) return;
    for (llvm::BasicBlock* header : SourceLoop::headers(function)) {
      SourceLoop loop(*header);
      if ((traits_of(loop) & (kWaits | kWatches)) == 0) continue;
      if (loop.has_side_entry()) function.getParent()->setModuleFlag(llvm::Module::Max, kUnstructuredFlag, 1);
      for (llvm::BasicBlock* block : loop.blocks_that_leave()) note_open_active_sets(*block);
      const bool has_steps = (traits_of(loop) & kSteps) != 0;
      const auto must_stay = [&](const llvm::BasicBlock* block) {
        return (traits_of(*block) & (kIsPartial | kSteps)) != 0;
      };
      llvm::IRBuilder<> builder(loop.add_end(must_stay).getTerminator());
      has_steps ? call_sub_group_barrier(builder)
                : call_sub_group(builder, builder.getInt8(0), builder.getInt32(0), REFCL_MEET);
    }
  }

  // A function that is called again is copied, since its waits are then at other positions.
  void number_marks(llvm::Function& function) {
    numbered_.insert(&function);
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (is_position_mark(instruction))
        instruction.setOperand(0, llvm::ConstantInt::get(instruction.getOperand(0)->getType(), ++last_position_));
      llvm::Function* callee = program_callee(instruction);
      if (callee == nullptr || (traits_of(*callee) & kWaits) == 0) continue;
      if (numbered_.contains(callee)) {
        callee = &copy_of(*callee);
        llvm::cast<llvm::CallInst>(instruction).setCalledFunction(callee);
      }
      number_marks(*callee);
    }
  }

 private:
  void note_open_active_sets(llvm::BasicBlock& block) {
    for (llvm::Instruction& instruction : block) {
      if ((own_traits(instruction) & kIsPartial) != 0)
        instruction.setMetadata(kOpenActiveSet, llvm::MDNode::get(block.getContext(), {}));
      llvm::Function* callee = program_callee(instruction);
      if (callee == nullptr || !noted_.insert(callee).second) continue;
      for (llvm::BasicBlock& inner : *callee) note_open_active_sets(inner);
    }
  }

  unsigned traits_of(const llvm::BasicBlock& block) {
    unsigned traits = 0;
    for (const llvm::Instruction& instruction : block) {
      llvm::Function* callee = program_callee(instruction);
      traits |= callee != nullptr ? traits_of(*callee) : own_traits(instruction);
    }
    return traits;
  }

  unsigned traits_of(const SourceLoop& loop) {
    unsigned traits = 0;
    for (const llvm::BasicBlock* block : loop.blocks()) traits |= traits_of(*block);
    return traits;
  }

  llvm::Function& copy_of(llvm::Function& function) {
    growth_ += function.getInstructionCount();
    if (growth_ > kMaxGrowth)
      throw std::runtime_error("it is too large once the functions that wait for their sub-group are inlined");
    const unsigned traits = traits_of(function);
    llvm::ValueToValueMapTy copies;
    llvm::Function* copy = llvm::CloneFunction(&function, copies);
    traits_[copy] = traits;
    return *copy;
  }

  llvm::DenseMap<const llvm::Function*, std::optional<unsigned>> traits_;  // empty while they are being found
  llvm::SmallPtrSet<const llvm::Function*, 16> noted_;
  llvm::SmallPtrSet<const llvm::Function*, 16> numbered_;
  std::uint32_t last_position_ = 0;
  std::uint64_t growth_ = 0;
};

}  // namespace

void order_waits(llvm::Function& kernel, bool knows_sub_group_size) {
  llvm::Module& module = *kernel.getParent();
  if (!knows_sub_group_size && llvm::none_of(module, knows_of_sub_groups)) return;
  Ordering ordering;
  // Where every wait is for the whole sub-group, all its work-items are at the same one.
  if ((ordering.traits_of(kernel) & (kIsPartial | kSteps | kSpins)) == 0) return;
  for (llvm::Function& function : module) {
    ordering.add_waits_to_loops(function);
    add_marks(function);
  }
  ordering.number_marks(kernel);
}

bool has_unstructured_waits(const llvm::Module& module) { return module.getModuleFlag(kUnstructuredFlag) != nullptr; }

}  // namespace refcl::compiler::passes
