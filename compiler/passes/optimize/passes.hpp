// refcl's own optimizations, each in a file of its name. optimizer.hpp has LLVM's.
#pragma once

#include "compiler/specialization.hpp"

namespace llvm {
class Function;
}

namespace refcl::compiler::passes {

class Optimizer;

// Inlines every function that needs its work-item or much stack, and others while the code stays in proportion.
// Vector code makes a call for each lane, so it is allowed to grow more.
// Throws std::runtime_error for a program that cannot be made to run.
void inline_calls(llvm::Function& item, Optimizer& optimizer, bool is_wide);

// Puts each variable that is only ever loaded and stored whole in a register, in time that is in proportion to the
// code in which it is alive. It leaves the rest, such as arrays, to SROA.
void promote_scalars(llvm::Function& function);

// specialize.cpp: puts in what is known of the refcl_group's fields, and for the item function of its ids too.
void specialize_fields(llvm::Function& function, const Specialization& known);
void specialize(llvm::Function& item, const Specialization& known);

// Adds in the narrow type where a sum is widened only to be truncated again.
void narrow_sums(llvm::Function& function);

}  // namespace refcl::compiler::passes
