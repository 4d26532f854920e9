// Where lanes access memory far apart, each lane should take 16 bytes at once: a transposition is then several times as
// fast as four gathers. These two steps bring that about. Both leave the structure and the analyses out of date.
#pragma once

#include <llvm/IR/PassManager.h>

#include "compiler/vectorize/structure.hpp"

namespace refcl::compiler::vectorize {

// Whether it is a plain access to one number of 4 or 8 bytes, for which a row would need a gather or a scatter.
bool is_scattered_number(const llvm::Instruction& instruction, const Divergence& divergence);

// Unrolls the loops in which each lane walks along a matrix row of its own. Returns whether there are any.
bool unroll_row_walks(const Structure& structure, llvm::FunctionAnalysisManager& analyses);

// Makes one access of a work-item's scattered accesses to neighbouring numbers, such as the members of a structure.
void merge_neighbours(const Structure& structure, llvm::FunctionAnalysisManager& analyses);

}  // namespace refcl::compiler::vectorize
