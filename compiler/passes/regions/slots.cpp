#include "compiler/passes/regions/slots.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>

#include <algorithm>

namespace refcl::compiler::passes {
namespace {

constexpr const char* kSlotMetadata = "refcl.slot";

// This keeps the search linear.
constexpr unsigned kMostSources = 16;

// The values that come to `value` through phis, and those phis.
llvm::SmallSetVector<const llvm::Value*, kMostSources> sources_of(const llvm::Value& value,
                                                                  llvm::function_ref<bool(const llvm::Value*)> ends) {
  llvm::SmallSetVector<const llvm::Value*, kMostSources> sources;
  sources.insert(&value);
  for (unsigned next = 0; next < std::min<std::size_t>(sources.size(), kMostSources); ++next) {
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(sources[next]);
    if (phi != nullptr && (next == 0 || !ends(phi))) sources.insert_range(phi->operand_values());
  }
  return sources;
}

bool is_idle_save(const llvm::Instruction& instruction) {
  const llvm::MDNode* slot = llvm::isa<llvm::StoreInst>(instruction) ? instruction.getMetadata(kSlotMetadata) : nullptr;
  if (slot == nullptr) return false;
  const auto sources = sources_of(*instruction.getOperand(0), [](const llvm::Value*) { return false; });
  return sources.size() <= kMostSources && llvm::all_of(sources, [&](const llvm::Value* source) {
           const auto* load = llvm::dyn_cast<llvm::LoadInst>(source);
           return load != nullptr ? load->getMetadata(kSlotMetadata) == slot : llvm::isa<llvm::PHINode>(source);
         });
}

}  // namespace

void Slots::add(const llvm::Instruction& value, llvm::ArrayRef<unsigned> barriers) {
  numbers_.try_emplace(&value, barriers_.size());
  barriers_.emplace_back(barriers);
  classes_.grow(barriers_.size());
}

void Slots::coalesce() {
  const auto is_saved = [&](const llvm::Value* value) { return numbers_.contains(value); };
  for (const auto& [value, number] : numbers_) {
    for (const llvm::Value* source : sources_of(*value, is_saved)) {
      if (is_saved(source))
        join_unless_both_live(classes_.findLeader(number), of(llvm::cast<llvm::Instruction>(*source)));
    }
  }
}

void Slots::join_unless_both_live(unsigned one, unsigned other) {
  llvm::SmallVector<unsigned> all;
  std::ranges::set_union(barriers_[one], barriers_[other], std::back_inserter(all));
  if (all.size() == barriers_[one].size() + barriers_[other].size())
    barriers_[classes_.join(one, other)] = std::move(all);
}

void note_slot(llvm::Instruction& access, std::uint64_t slot) {
  llvm::LLVMContext& context = access.getContext();
  llvm::Constant* number = llvm::ConstantInt::get(llvm::Type::getInt64Ty(context), slot);
  access.setMetadata(kSlotMetadata, llvm::MDNode::get(context, llvm::ConstantAsMetadata::get(number)));
}

void drop_idle_saves(llvm::ArrayRef<llvm::BasicBlock*> region) {
  const auto erase_all = [&](auto is_idle) {
    for (llvm::BasicBlock* block : region) {
      for (llvm::Instruction& instruction : llvm::make_early_inc_range(*block)) {
        if (is_idle(instruction)) instruction.eraseFromParent();
      }
    }
  };
  erase_all(is_idle_save);
  erase_all([](const llvm::Instruction& load) {
    return llvm::isa<llvm::LoadInst>(load) && load.use_empty() && load.hasMetadata(kSlotMetadata);
  });
}

}  // namespace refcl::compiler::passes
