// Tells the program's functions from built-ins, once the library is linked in and both have bodies.
#pragma once

#include <llvm/IR/Instructions.h>

#include "compiler/ir/builtins.hpp"

namespace refcl::compiler::instrument {

using builtins::Builtin;
using builtins::Kind;

void mark_program_function(llvm::Function& function);
bool is_program_function(const llvm::Function& function);
bool calls_program_function(const llvm::CallInst& call);

// The callee's row in the table of built-ins. Any other callee, such as an intrinsic or one of the program's
// functions, gets a row with the default in each column.
const Builtin& builtin_of(const llvm::CallInst& call);

// The direct calls, as they are now.
llvm::SmallVector<llvm::CallInst*> calls_in(llvm::Function& function);

}  // namespace refcl::compiler::instrument
