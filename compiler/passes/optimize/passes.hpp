// refcl's own optimizations, each in a file of its name. optimizer.hpp has LLVM's.
#pragma once

#include <llvm/IR/PassManager.h>

#include "compiler/specialization.hpp"

namespace refcl::compiler::passes {

class Optimizer;

// Inlines every function that needs its work-item or much stack, and others while the code stays in proportion.
// Vector code makes a call for each lane, so it is allowed to grow more.
// Throws std::runtime_error for a program that cannot be made to run.
void inline_calls(llvm::Function& item, Optimizer& optimizer, bool is_wide);

// Puts each variable that is only ever loaded and stored whole in a register, in time that is in proportion to the
// code in which it is alive. It leaves the rest, such as arrays, to SROA.
void promote_scalars(llvm::Function& function);

// Takes `volatile` off each private integer that is computed once and then only read.
void forward_volatile_copies(llvm::Function& function);

// Makes loads and stores of each short copy within one private array.
void expand_shifts(llvm::Function& function);

// specialize.cpp: puts in what is known of the refcl_group's fields, and for the item function of its ids too.
void specialize_fields(llvm::Function& function, const Specialization& known);
void specialize(llvm::Function& item, const Specialization& known);

// Adds in the narrow type where a sum is widened only to be truncated again.
void narrow_sums(llvm::Function& function);

// Undoes what LLVM does to the selections of ir/redirection.hpp.
void restore_redirections(llvm::Function& function);

// Where bounds are all that is checked, tests them once for a whole loop. Returns whether the function has changed.
bool version_checked_loops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

// Gives 64 bits to each 32-bit index that a loop counts up or down by one, where it cannot wrap around within its
// object. For unchecked code only, since that holds only of accesses within bounds.
void widen_walks(llvm::Function& item, llvm::ArrayRef<std::uint64_t> small_buffers,
                 llvm::FunctionAnalysisManager& analyses);

}  // namespace refcl::compiler::passes
