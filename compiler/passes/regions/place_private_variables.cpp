// Decides which private variables can stay on the stack, where one copy serves each work-item in turn.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/ir/item_function.hpp"
#include "compiler/ir/variable_area.hpp"
#include "compiler/passes/regions/barriers.hpp"
#include "compiler/passes/regions/passes.hpp"
#include "compiler/vectorize/interleave.hpp"

namespace refcl::compiler::passes {
namespace {

std::uint64_t size_of(const llvm::AllocaInst& variable) {
  return variable.getAllocationSize(variable.getDataLayout())->getFixedValue();
}

bool only_accesses(const llvm::Use& use) {
  const llvm::User* user = use.getUser();
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(user)) return call->doesNotCapture(call->getArgOperandNo(&use));
  if (llvm::isa<llvm::StoreInst>(user)) return use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex();
  return llvm::isa<llvm::LoadInst>(user);
}

// All that is done with a variable's address.
struct Usage {
  explicit Usage(const llvm::AllocaInst& variable) {
    follow(variable);
    for (std::size_t index = 0; index < pointers.size(); ++index) follow(*pointers[index]);
  }

  llvm::SetVector<const llvm::Instruction*> pointers;  // derived from it
  llvm::SmallVector<const llvm::BasicBlock*> accesses;
  Blocks deaths;  // the blocks at whose end its lifetime is over
  bool escapes = false;

 private:
  void follow(const llvm::Instruction& pointer) {
    for (const llvm::Use& use : pointer.uses()) {
      const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
      if (llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst, llvm::PHINode, llvm::SelectInst>(user)) {
        pointers.insert(user);
      } else if (const auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user)) {
        if (ends_for_good(*marker, pointer)) deaths.insert(user->getParent());
      } else {
        accesses.push_back(user->getParent());
        escapes = escapes || !only_accesses(use);
      }
    }
  }

  static bool ends_for_good(const llvm::LifetimeIntrinsic& marker, const llvm::Instruction& variable) {
    return marker.getIntrinsicID() == llvm::Intrinsic::lifetime_end &&
           llvm::none_of(variable.users(), [&](const llvm::User* user) {
             const auto* other = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user);
             return other != nullptr && other->getParent() == marker.getParent() && marker.comesBefore(other);
           });
  }
};

// Whether the variable's contents or its address may be needed after a barrier.
bool crosses_barrier(const llvm::AllocaInst& variable, const Barriers& barriers) {
  if (barriers.blocks().empty()) return false;
  const Usage usage(variable);
  if (llvm::any_of(usage.pointers, [&](const auto* pointer) { return !barriers.crossed_by(*pointer).empty(); })) {
    return true;
  }
  const Blocks after = blocks_after(
      usage.accesses, [&](const llvm::BasicBlock* block) { return !usage.escapes && usage.deaths.contains(block); });
  const Blocks before = blocks_before(usage.accesses);
  return llvm::any_of(barriers.blocks(), [&](const llvm::BasicBlock* barrier) {
    return after.contains(barrier) && (usage.escapes || before.contains(barrier));
  });
}

void erase_lifetime_markers(llvm::AllocaInst& variable) {
  for (llvm::User* user : llvm::make_early_inc_range(variable.users())) {
    if (auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user)) marker->eraseFromParent();
  }
}

// The variables of one area, with their offsets.
struct Placement {
  VariableArea area;
  llvm::SmallVector<std::pair<llvm::AllocaInst*, std::uint64_t>> variables;

  void add(llvm::AllocaInst& variable) {
    erase_lifetime_markers(variable);
    variables.emplace_back(&variable, area.add(size_of(variable), variable.getAlign()));
  }

  void move_to(llvm::IRBuilder<>& builder, llvm::Value* base) const {
    for (const auto& [variable, offset] : variables) {
      llvm::Value* address = builder.CreateInBoundsPtrAdd(base, builder.getInt64(offset));
      address->takeName(variable);
      variable->replaceAllUsesWith(address);
      variable->eraseFromParent();
    }
  }

  void interleave_at(llvm::IRBuilder<>& builder, llvm::Value* base, llvm::Value* items, llvm::Value* item) const {
    llvm::SmallVector<llvm::Value*> firsts;
    for (const auto& [variable, offset] : variables) {
      llvm::Value* all = builder.CreatePtrAdd(base, builder.CreateMul(items, builder.getInt64(offset)));
      firsts.push_back(builder.CreateGEP(builder.getIntNTy(8 * vectorize::element_size(*variable)), all, item));
    }
    for (const auto [placed, first] : llvm::zip(variables, firsts))
      vectorize::move_interleaved(*placed.first, first, items);
  }
};

// Puts them first in the entry block, and returns them from the smallest to the largest.
llvm::SmallVector<llvm::AllocaInst*> gather_variables(llvm::Function& item) {
  llvm::SmallVector<llvm::AllocaInst*> variables;
  for (llvm::Instruction& instruction : item.getEntryBlock()) {
    if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) variables.push_back(variable);
  }
  for (llvm::AllocaInst* variable : llvm::reverse(variables)) variable->moveBefore(item.getEntryBlock().begin());
  llvm::sort(variables, [](const auto* left, const auto* right) { return size_of(*left) < size_of(*right); });
  return variables;
}

}  // namespace

bool place_private_variables(llvm::Function& item, abi::KernelLayout& layout, bool is_wide) {
  const auto variables = gather_variables(item);
  if (variables.empty()) return true;
  const Barriers barriers(item);
  Placement per_group;
  Placement per_item;
  Placement interleaved;
  std::uint64_t stack_left = kStackBudget;
  for (llvm::AllocaInst* variable : variables) {
    const std::uint64_t on_stack = size_of(*variable) + variable->getAlign().value();
    if (crosses_barrier(*variable, barriers)) {
      (is_wide && vectorize::prepare_interleaving(*variable) != 0 ? interleaved : per_item).add(*variable);
    } else if (on_stack > stack_left) {
      per_group.add(*variable);
    } else {
      stack_left -= on_stack;
      // A lifetime that starts in one region would not have started in the others.
      if (!barriers.blocks().empty()) erase_lifetime_markers(*variable);
    }
  }
  if (per_group.variables.empty() && per_item.variables.empty() && interleaved.variables.empty()) return true;

  const llvm::Align alignment = std::max(per_group.area.alignment(), per_item.area.alignment());
  const std::uint64_t frame_size = llvm::alignTo(per_item.area.size(), per_item.area.alignment());
  layout.alignment = std::max(layout.alignment, alignment.value());
  layout.private_size_per_group = llvm::alignTo(per_group.area.size(), alignment);
  layout.private_size_per_item = frame_size + interleaved.area.size();

  llvm::IRBuilder<> builder(&*item.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  const auto field = [&](llvm::Type* type, std::size_t offset, const char* name) {
    return load_field(builder, type, item.getArg(kGroup), offset, name);
  };
  llvm::Value* base = field(builder.getPtrTy(), offsetof(refcl_group, private_memory), "private");
  per_group.move_to(builder, base);
  llvm::Value* frames = builder.CreateInBoundsPtrAdd(base, builder.getInt64(layout.private_size_per_group), "frames");
  llvm::Type* frame = llvm::ArrayType::get(builder.getInt8Ty(), frame_size);
  per_item.move_to(builder, builder.CreateInBoundsGEP(frame, frames, item.getArg(kLinearId), "frame"));
  if (!interleaved.variables.empty()) {
    llvm::Value* capacity = field(builder.getInt64Ty(), offsetof(refcl_group, capacity), "capacity");
    interleaved.interleave_at(builder, builder.CreateInBoundsGEP(frame, frames, capacity), capacity,
                              item.getArg(kLinearId));
  }
  return per_group.variables.empty();
}

}  // namespace refcl::compiler::passes
