// Where a tile is a sub-group, its work-items are always together, and the kernel is cut only at work-group barriers.
// Such a region has no scalar form to fall back on. So this works on a copy, which it drops if the vectorizer declines.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/ir/item_function.hpp"
#include "compiler/ir/sub_group_intrinsics.hpp"
#include "compiler/passes/regions/passes.hpp"
#include "compiler/passes/regions/sub_group_ids.hpp"
#include "compiler/passes/sub_groups/passes.hpp"
#include "compiler/vectorize/vectorize.hpp"

namespace refcl::compiler::passes {
namespace {

bool has_sub_group_waits(const llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
    return is_sub_group_intrinsic(instruction) || is_sub_group_barrier(instruction);
  });
}

llvm::Function& copy_for_tiles(llvm::Function& item) {
  llvm::ValueToValueMapTy copies;
  llvm::Function& copy = *llvm::CloneFunction(&item, copies);
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(copy))) {
    if (!is_sub_group_barrier(instruction)) continue;
    llvm::IRBuilder<> builder(&instruction);
    call_tile_barrier(builder);
    instruction.eraseFromParent();
  }
  return copy;
}

void build(llvm::Function& item, abi::KernelLayout& layout, const vectorize::Request& request, Optimizer& optimizer) {
  if (!place_private_variables(item, layout, true)) return;
  const bool has_shapes = sub_groups_lie_in_rows(request.groups, request.sub_group_size);
  const Regions regions = cut_regions(item, layout, has_shapes ? shapes_at_barriers(item) : SavedShapes());
  // Otherwise the scheduler may ask for a part of a sub-group.
  if (regions.is_convergent) build_regions(item, layout, regions, request, optimizer);
}

}  // namespace

bool build_sub_group_tiles(llvm::Function& item, abi::KernelLayout& layout, const vectorize::Request& request,
                           unsigned sub_group_size, Optimizer& optimizer) {
  if (request.groups.form != Specialization::Form::vector || !has_sub_group_waits(item) ||
      has_unstructured_waits(*item.getParent()) || !llvm::isPowerOf2_32(sub_group_size) ||
      sub_group_size < vectorize::kNarrowestTile || sub_group_size > vectorize::kLargestTile) {
    return false;
  }
  llvm::Module& module = *item.getParent();
  const llvm::SmallPtrSet<const llvm::Function*, 16> old(llvm::from_range, llvm::make_pointer_range(module));
  vectorize::Request for_sub_groups = request;
  for_sub_groups.sub_group_size = sub_group_size;
  abi::KernelLayout new_layout = layout;
  build(copy_for_tiles(item), new_layout, for_sub_groups, optimizer);

  llvm::SmallVector<llvm::Function*> added;
  for (llvm::Function& function : module) {
    if (!old.contains(&function) && !function.isDeclaration()) added.push_back(&function);
  }
  if (llvm::none_of(llvm::make_pointee_range(added), has_sub_group_waits)) {
    layout = new_layout;
    item.eraseFromParent();
    return true;
  }
  if (llvm::GlobalVariable* table = module.getNamedGlobal(abi::kRegionTable)) table->eraseFromParent();
  for (llvm::Function* function : added) {
    function->removeDeadConstantUsers();
    function->eraseFromParent();
  }
  return false;
}

}  // namespace refcl::compiler::passes
