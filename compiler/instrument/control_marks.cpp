#include "compiler/instrument/control_marks.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/instrument/builtin_calls.hpp"
#include "compiler/instrument/hazards.hpp"

namespace refcl::compiler::instrument {
namespace {

llvm::Value* written_pointer(llvm::Instruction& instruction) {
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) return store->getPointerOperand();
  if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) return block->getRawDest();
  return llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction) ? instruction.getOperand(0) : nullptr;
}

}  // namespace

// Finds what may be written between one branch and its join.
class ControlMarks::Survey {
 public:
  Survey(llvm::Instruction& branch, const llvm::BasicBlock* join, const llvm::DominatorTree& dominators,
         bool has_program_variables)
      : branch_(branch), dominators_(dominators), has_program_variables_(has_program_variables) {
    const auto add_successors = [&](llvm::BasicBlock* block) {
      for (llvm::BasicBlock* next : llvm::successors(block)) {
        if (next != join) blocks_.insert(next);
      }
    };
    add_successors(branch.getParent());
    for (std::size_t index = 0; index < blocks_.size(); ++index) add_successors(blocks_[index]);
  }

  Region run() {
    for (llvm::BasicBlock* block : blocks_) {
      for (llvm::Instruction& instruction : *block) visit(instruction);
    }
    return std::move(region_);
  }

 private:
  void visit(llvm::Instruction& instruction) {
    if (llvm::Value* pointer = written_pointer(instruction)) {
      // A write that each turn of a loop repeats, such as a compare-and-swap, has reached its bytes already.
      if (!dominators_.dominates(&instruction, &branch_) || !is_invariant(pointer)) add(pointer);
      return;
    }
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call == nullptr) return;
    if (builtin_of(*call).kind == Kind::write_image) add(call->getArgOperand(0));
    if (!calls_program_function(*call)) return;
    region_.writes_anywhere = region_.writes_anywhere || has_program_variables_;
    for (llvm::Value* argument : call->args()) {
      if (!argument->getType()->isPointerTy()) continue;
      add(argument);
      const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObject(argument));
      if (variable != nullptr && holds_pointer(variable->getAllocatedType())) region_.writes_anywhere = true;
    }
  }

  bool is_invariant(const llvm::Value* value, unsigned depth = 0) const {
    constexpr unsigned kDeepest = 8;
    const auto* step = llvm::dyn_cast<llvm::Instruction>(value);
    if (step == nullptr || !blocks_.contains(const_cast<llvm::BasicBlock*>(step->getParent()))) return true;
    if (const std::optional<Marker> marker = as_marker(*step)) return is_invariant(marker->value, depth);
    return depth < kDeepest && llvm::isa<llvm::GetElementPtrInst, llvm::CastInst, llvm::BinaryOperator>(step) &&
           llvm::all_of(step->operand_values(), [&](const auto* operand) { return is_invariant(operand, depth + 1); });
  }

  void add(llvm::Value* pointer) {
    llvm::SmallVector<const llvm::Value*> roots;
    llvm::getUnderlyingObjects(pointer, roots, nullptr, 0);
    for (const llvm::Value* root : roots) {
      const auto* definition = llvm::dyn_cast<llvm::Instruction>(root);
      if (definition != nullptr && !dominators_.dominates(definition, &branch_)) {
        if (root->getType()->getPointerAddressSpace() != spir::kPrivate) region_.writes_anywhere = true;
      } else if (!llvm::isa<llvm::ConstantData>(root) && !llvm::is_contained(region_.objects, root)) {
        region_.objects.emplace_back(const_cast<llvm::Value*>(root));
      }
    }
  }

  llvm::Instruction& branch_;
  const llvm::DominatorTree& dominators_;
  const bool has_program_variables_;
  llvm::SetVector<llvm::BasicBlock*> blocks_;
  Region region_;
};

ControlMarks::ControlMarks(const Frame& frame) : frame_(frame) {
  if (!frame.checks.marks) return;
  const llvm::DominatorTree dominators(frame.function);
  const llvm::PostDominatorTree post_dominators(frame.function);
  const bool has_program_variables = llvm::any_of(frame.function.getParent()->globals(), spir::is_program_variable);
  llvm::MapVector<llvm::BasicBlock*, llvm::SmallVector<llvm::Instruction*>> joins;
  for (llvm::BasicBlock& block : frame.function) {
    llvm::Instruction* branch = block.getTerminator();
    if (branch->getNumSuccessors() < 2) continue;
    llvm::BasicBlock* join = post_dominators.getNode(&block)->getIDom()->getBlock();
    regions_[branch] = Survey(*branch, join, dominators, has_program_variables).run();
    if (join != nullptr) joins[join].push_back(branch);
  }

  current_ = frame.add_variable(frame.control->getType(), llvm::Align(1));
  frame.setup().CreateStore(frame.control, current_);
  for (const auto& [join, branches] : joins) {
    llvm::AllocaInst* added = add_join(*join);
    for (const llvm::Instruction* branch : branches) regions_[branch].added = added;
  }
}

// The paths of a later branch join no later than those of an earlier one, so each mark can go with the branch that
// first brought it.
llvm::AllocaInst* ControlMarks::add_join(llvm::BasicBlock& join) {
  Builder builder(&join, join.getFirstNonPHIIt());
  llvm::AllocaInst* added = frame_.add_variable(builder.getInt8Ty(), llvm::Align(1));
  frame_.setup().CreateStore(builder.getInt8(0), added);
  llvm::Value* kept = builder.CreateNot(builder.CreateLoad(builder.getInt8Ty(), added));
  builder.CreateStore(builder.CreateAnd(current(builder), kept), current_);
  builder.CreateStore(builder.getInt8(0), added);
  return added;
}

llvm::Value* ControlMarks::current(Builder& builder) const {
  if (current_ == nullptr) return builder.getInt8(0);
  return builder.CreateLoad(builder.getInt8Ty(), current_);
}

void ControlMarks::branch(Builder& builder, Provenance& provenance, llvm::Instruction& terminator, llvm::Value* marks) {
  const auto known = regions_.find(&terminator);
  if (known == regions_.end()) return;
  const Region& region = known->second;
  unless(builder, builder.CreateIsNull(marks), [&] {
    llvm::Value* before = current(builder);
    builder.CreateStore(builder.CreateOr(before, marks), current_);
    if (region.added != nullptr) {
      llvm::Value* fresh = builder.CreateAnd(marks, builder.CreateNot(before));
      builder.CreateStore(builder.CreateOr(builder.CreateLoad(builder.getInt8Ty(), region.added), fresh), region.added);
    }
    for (llvm::Value* object : region.objects) steer(frame_, builder, provenance.place_of(builder, object), marks);
    if (region.writes_anywhere) {
      steer(frame_, builder, {.size = builder.getInt64(0), .id = builder.getInt64(abi::check::kNowhere)}, marks);
    }
  });
}

void close_loops(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  for (llvm::Loop* loop : loops) llvm::formLCSSARecursively(*loop, dominators, &loops, nullptr);
}

void close_scope_exits(llvm::Function& function) {
  for (llvm::BasicBlock& block : function) {
    auto* exit = llvm::dyn_cast<llvm::SwitchInst>(block.getTerminator());
    if (exit == nullptr || exit->getNumCases() == 0) continue;
    const auto* nowhere = llvm::dyn_cast<llvm::UnreachableInst>(&exit->getDefaultDest()->front());
    llvm::BasicBlock* first = exit->case_begin()->getCaseSuccessor();
    if (nowhere != nullptr && !nowhere->getDebugLoc() && first->phis().empty()) exit->setDefaultDest(first);
  }
}

}  // namespace refcl::compiler::instrument
