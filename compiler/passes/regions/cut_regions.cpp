// Makes the item function resumable: it returns at each barrier, and can be entered just after it.
//
// This looks at no loop or branch, so it is right in any control flow. A value that is live at a barrier is either
// rematerialized after it, or kept in memory: once for the group if it is uniform, or else for each work-item.
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "compiler/ir/item_function.hpp"
#include "compiler/passes/regions/barriers.hpp"
#include "compiler/passes/regions/passes.hpp"
#include "compiler/passes/regions/slots.hpp"
#include "compiler/passes/regions/uniformity.hpp"

namespace refcl::compiler::passes {
namespace {

// Recomputing takes at most this many instructions that differ between work-items, and this many in all.
constexpr unsigned kLongestVaryingRecipe = 12;
constexpr unsigned kLongestRecipe = 48;

// The instructions that compute a value from the function's parameters, operands before their users.
using Recipe = llvm::SmallVector<llvm::Instruction*>;

struct LiveValue {
  llvm::Instruction* value;
  Recipe recipe;                        // empty if it is kept in memory
  llvm::SmallVector<unsigned> crossed;  // barriers
  llvm::SmallVector<unsigned> saved_at;
  llvm::SmallVector<unsigned> restored_at;
  bool is_uniform = false;
  std::optional<vectorize::Shape> shape;
  std::uint64_t offset = 0;  // among the uniforms, or of its array in units of the group's capacity
};

std::uint64_t size_of(const LiveValue& live) {
  return live.value->getDataLayout().getTypeAllocSize(live.value->getType());
}

bool is_repeatable(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::LoadInst>(instruction)) return is_launch_constant(instruction);
  if (llvm::isa<llvm::PHINode, llvm::AllocaInst>(instruction)) return false;
  if (instruction.isIntDivRem()) return llvm::isa<llvm::Constant>(instruction.getOperand(1));
  return llvm::isa<llvm::CallInst>(instruction) ? llvm::isa<llvm::MinMaxIntrinsic, llvm::SaturatingInst>(instruction)
                                                : !instruction.mayReadOrWriteMemory();
}

bool extend_recipe(Recipe& recipe, llvm::Instruction& instruction, unsigned depth) {
  if (llvm::is_contained(recipe, &instruction)) return true;
  if (recipe.size() + depth >= kLongestRecipe || !is_repeatable(instruction)) return false;
  for (llvm::Value* operand : instruction.operands()) {
    auto* step = llvm::dyn_cast<llvm::Instruction>(operand);
    if (step != nullptr && !extend_recipe(recipe, *step, depth + 1)) return false;
  }
  recipe.push_back(&instruction);
  return true;
}

// Steps that do not depend on an id are free: they move out of the loop over work-items.
unsigned count_varying_steps(const Recipe& recipe) {
  const llvm::Function& item = *recipe.front()->getFunction();
  llvm::SmallPtrSet<const llvm::Value*, 16> varying;
  for (const Parameter id : {kIdX, kIdY, kIdZ, kLinearId}) varying.insert(item.getArg(id));
  return llvm::count_if(recipe, [&](const llvm::Instruction* step) {
    const bool varies =
        llvm::any_of(step->operand_values(), [&](const auto* input) { return varying.contains(input); });
    if (varies) varying.insert(step);
    return varies;
  });
}

Recipe find_recipe(llvm::Instruction& value) {
  Recipe recipe;
  if (!extend_recipe(recipe, value, 0) || count_varying_steps(recipe) > kLongestVaryingRecipe) recipe.clear();
  return recipe;
}

llvm::Value* recompute(llvm::IRBuilder<>& builder, const Recipe& recipe) {
  llvm::SmallDenseMap<llvm::Value*, llvm::Value*> copies;
  for (llvm::Instruction* step : recipe) {
    llvm::Instruction* copy = builder.Insert(step->clone(), step->getName());
    for (llvm::Use& operand : copy->operands()) {
      if (llvm::Value* input = copies.lookup(operand)) operand = input;
    }
    copies[step] = copy;
  }
  return copies.lookup(recipe.back());
}

// A value is saved at the first barrier after its definition, and restored only for regions that use or save it.
std::optional<LiveValue> plan(llvm::Instruction& value, const Barriers& barriers) {
  auto readers = blocks_using(value);
  if (barriers.last_between(value, readers).empty()) return std::nullopt;
  LiveValue live{.value = &value, .recipe = find_recipe(value)};
  if (live.recipe.empty()) {
    live.crossed = barriers.crossed_by(value);
    std::ranges::set_intersection(barriers.next_from(value.getParent()), live.crossed,
                                  std::back_inserter(live.saved_at));
    for (const unsigned barrier : live.saved_at) readers.push_back(barriers.blocks()[barrier]->getSinglePredecessor());
  }
  live.restored_at = barriers.last_between(value, readers);
  return live;
}

std::vector<LiveValue> find_live_values(llvm::Function& item, const Barriers& barriers, const Uniformity& uniformity,
                                        const SavedShapes& shapes) {
  std::vector<LiveValue> values;
  for (llvm::Instruction& value : llvm::instructions(item)) {
    if (llvm::isa<llvm::AllocaInst>(value) || !value.isUsedOutsideOfBlock(value.getParent())) continue;
    if (std::optional<LiveValue> live = plan(value, barriers)) {
      live->is_uniform = uniformity.is_uniform_at_barriers(value);
      if (shapes.contains(&value) && !live->is_uniform) live->shape = shapes.at(&value);
      values.push_back(std::move(*live));
    }
  }
  return values;
}

// Larger values come first, which keeps each aligned.
void assign_offsets(std::vector<LiveValue>& values, abi::KernelLayout& layout) {
  llvm::sort(values, [](const auto& left, const auto& right) { return size_of(left) > size_of(right); });
  Slots slots;
  for (const LiveValue& live : values) {
    if (live.recipe.empty() && !live.is_uniform) slots.add(*live.value, live.crossed);
  }
  slots.coalesce();
  llvm::DenseMap<unsigned, std::uint64_t> offsets;
  for (LiveValue& live : values) {
    if (!live.recipe.empty()) continue;
    std::uint64_t& size = live.is_uniform ? layout.uniforms_size : layout.saved_size_per_item;
    live.offset = live.is_uniform ? size : offsets.try_emplace(slots.of(*live.value), size).first->second;
    if (live.offset == size) size += size_of(live);
  }
  layout.uniforms_size = llvm::alignTo(layout.uniforms_size, 64);  // the arrays start on a cache line
}

class Cutter {
 public:
  Cutter(llvm::Function& item, const Barriers& barriers, const abi::KernelLayout& layout)
      : item_(item), barriers_(barriers), layout_(layout), builder_(item.getContext()) {
    for (llvm::BasicBlock* barrier : barriers.blocks()) {
      resumptions_.push_back(llvm::BasicBlock::Create(item.getContext(), "resume", &item, barrier->getNextNode()));
    }
  }

  void cut(const std::vector<LiveValue>& values) {
    // Recipes are copied first, while they still have their operands.
    std::vector<llvm::SmallVector<llvm::Value*>> restored;
    restored.reserve(values.size());
    for (const LiveValue& live : values) restored.push_back(restore(live));

    // For the moment each live value is a variable. Promoting those at the end puts in the phis.
    llvm::SmallVector<llvm::AllocaInst*> variables;
    for (const auto& [live, after_barriers] : llvm::zip(values, restored)) {
      llvm::AllocaInst* variable = variables.emplace_back(llvm::DemoteRegToStack(*live.value));
      save(live, *variable);
      for (const auto [barrier, value] : llvm::zip(live.restored_at, after_barriers)) {
        builder_.SetInsertPoint(resumptions_[barrier]);
        builder_.CreateStore(value, variable);
      }
    }
    rewire();
    llvm::DominatorTree dominators(item_);
    llvm::PromoteMemToReg(variables, dominators);
  }

 private:
  llvm::Value* address(const LiveValue& live, Parameter uniforms) {
    if (live.is_uniform) return builder_.CreateInBoundsPtrAdd(item_.getArg(uniforms), builder_.getInt64(live.offset));
    llvm::Value* capacity =
        load_field(builder_, builder_.getInt64Ty(), item_.getArg(kGroup), offsetof(refcl_group, capacity), "capacity");
    llvm::Value* start = builder_.CreateAdd(builder_.CreateMul(capacity, builder_.getInt64(live.offset)),
                                            builder_.getInt64(layout_.uniforms_size));
    llvm::Value* array = builder_.CreateInBoundsPtrAdd(item_.getArg(kSaved), start);
    return builder_.CreateInBoundsGEP(live.value->getType(), array, item_.getArg(kLinearId));
  }

  llvm::Value* reload(const LiveValue& live) {
    llvm::LoadInst* load = builder_.CreateAlignedLoad(live.value->getType(), address(live, kUniforms), llvm::Align(1),
                                                      live.value->getName());
    if (live.shape) vectorize::note_shape(*load, *live.shape);
    if (!live.is_uniform) note_slot(*load, live.offset);
    return load;
  }

  // The value after each barrier at which it is restored.
  llvm::SmallVector<llvm::Value*> restore(const LiveValue& live) {
    llvm::SmallVector<llvm::Value*> values;
    for (const unsigned barrier : live.restored_at) {
      builder_.SetInsertPoint(resumptions_[barrier]);
      values.push_back(live.recipe.empty() ? reload(live) : recompute(builder_, live.recipe));
    }
    return values;
  }

  void save(const LiveValue& live, llvm::AllocaInst& variable) {
    for (const unsigned barrier : live.saved_at) {
      builder_.SetInsertPoint(barriers_.blocks()[barrier]->getTerminator());
      llvm::Value* value = builder_.CreateLoad(live.value->getType(), &variable);
      llvm::StoreInst* store = builder_.CreateAlignedStore(value, address(live, kSaved), llvm::Align(1));
      if (!live.is_uniform) note_slot(*store, live.offset);
    }
  }

  // Each barrier returns its region's number, and the entry switches on that number.
  void rewire() {
    llvm::BasicBlock* start = &item_.getEntryBlock();
    start->setName("start");
    builder_.SetInsertPoint(llvm::BasicBlock::Create(item_.getContext(), "dispatch", &item_, start));
    llvm::SwitchInst* dispatch = builder_.CreateSwitch(item_.getArg(kRegion), start);
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(*start)) {
      if (llvm::isa<llvm::AllocaInst>(instruction)) instruction.moveBefore(dispatch->getIterator());
    }
    for (const auto [barrier, resumption] : llvm::zip(barriers_.blocks(), resumptions_)) {
      llvm::ConstantInt* region = builder_.getInt32(dispatch->getNumCases() + 1);
      dispatch->addCase(region, resumption);
      llvm::Instruction* onward = barrier->getTerminator();
      onward->moveBefore(*resumption, resumption->end());
      llvm::find_if(*barrier, is_barrier)->eraseFromParent();
      builder_.SetInsertPoint(barrier);
      builder_.CreateRet(region);
    }
  }

  llvm::Function& item_;
  const Barriers& barriers_;
  const abi::KernelLayout& layout_;
  llvm::IRBuilder<> builder_;
  llvm::SmallVector<llvm::BasicBlock*> resumptions_;  // by barrier
};

}  // namespace

Regions cut_regions(llvm::Function& item, abi::KernelLayout& layout, const SavedShapes& shapes) {
  const Barriers barriers(item);
  if (barriers.blocks().empty()) return {};
  const Uniformity uniformity(item, barriers);
  std::vector<LiveValue> values = find_live_values(item, barriers, uniformity, shapes);
  assign_offsets(values, layout);
  Cutter(item, barriers, layout).cut(values);
  layout.first_sub_group_region = 1 + barriers.work_group_count();
  return {static_cast<unsigned>(1 + barriers.blocks().size()), uniformity.is_convergent()};
}

}  // namespace refcl::compiler::passes
