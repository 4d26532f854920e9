// Private variables of several work-items, laid out so that element i of each lies beside element i of the next.
// An access with a uniform index is then contiguous.
#pragma once

#include <cstdint>

namespace llvm {
class AllocaInst;
class Value;
}  // namespace llvm

namespace refcl::compiler::vectorize {

// The size of the elements of a variable that is only ever accessed by whole elements, or else 0.
unsigned element_size(const llvm::AllocaInst& variable);

// The same, but if it is not 0, copies and fills of the variable become accesses of its elements. That may change the
// answer for a variable at the other end of a copy, unless that one was prepared before.
unsigned prepare_interleaving(llvm::AllocaInst& variable);

// Moves a prepared variable. `first` is the address of this work-item's first element, and `items` is how many
// work-items there are. Both must be known before the variable's first use.
void move_interleaved(llvm::AllocaInst& variable, llvm::Value* first, llvm::Value* items);

}  // namespace refcl::compiler::vectorize
