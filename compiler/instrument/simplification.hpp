// Steps before the instrumentation that leave it less to follow through memory. None loses a fault.
#pragma once

#include <llvm/IR/Instructions.h>

namespace refcl::compiler::instrument {

// load_pointers.cpp: makes a load of a pointer where a structure's member is loaded as an integer, and cast to one.
void load_pointers(llvm::Function& function);

// promote_variables.cpp: turns the variables into registers. Each starts its lifetimes with an "unwritten" value.
void promote(llvm::Function& function, llvm::ArrayRef<llvm::AllocaInst*> variables);

// split_variables.cpp: does that to each member of the variables that are only ever used at fixed places, in bounds and
// in scope, so that no fault is lost.
void split_variables(llvm::Function& function);

// flatten_calls.cpp: unoptimized C++ hands objects and their addresses through layers of small functions, which would
// keep each with its shadow in memory. In such a module, this inlines those functions and splits the objects. It
// returns whether the module is one.
bool flatten_calls(llvm::Function& kernel);

}  // namespace refcl::compiler::instrument
