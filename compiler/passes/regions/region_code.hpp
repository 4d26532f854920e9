// The regions of an item function that has been cut, as code for other functions to hold.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <vector>

namespace refcl::compiler::passes {

// Where each region starts. Regions overlap: after each of n barriers that can be skipped, the other n - 1 follow.
// If copies would take that much, the answer is only the item function's entry, which serves all.
std::vector<const llvm::BasicBlock*> region_starts(const llvm::Function& item, unsigned region_count);

// Copies all that can follow the block to the builder's place, with these values for the item function's parameters.
// Returns the work-item's next region, and leaves the builder after the copy.
llvm::Value* copy_region(llvm::IRBuilder<>& builder, const llvm::BasicBlock& start,
                         llvm::ArrayRef<llvm::Value*> parameters);

// The address of a work-item's entry in refcl_group::next_regions.
llvm::Value* next_region_address(llvm::IRBuilder<>& builder, llvm::Value* linear_id);

}  // namespace refcl::compiler::passes
