// The ids of the work-items in a tile that is a sub-group. The tile function's x is then the first one's linear id.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/specialization.hpp"

namespace refcl::compiler::passes {

struct ItemIds {
  llvm::Value* x;
  llvm::Value* y;
  llvm::Value* z;
  llvm::Value* linear;
};

// Whether no sub-group goes on from one row of a group into the next.
bool sub_groups_lie_in_rows(const Specialization& groups, unsigned sub_group_size);

// At the start of the tile function. `sizes` are the group's.
ItemIds ids_in_sub_group(llvm::IRBuilder<>& builder, llvm::ArrayRef<llvm::Value*> sizes, const Specialization& groups,
                         unsigned sub_group_size);

// Once the function has its code: rewrites divisions of the ids, so that the vectorizer sees that a sub-group's id is
// the same in all lanes, and that the id within it is the lane's number.
void split_ids(const ItemIds& ids, const Specialization& groups, unsigned sub_group_size);

}  // namespace refcl::compiler::passes
