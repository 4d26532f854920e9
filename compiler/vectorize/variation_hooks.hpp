// The calls of a kernel that the judge varies (abi/variation.hpp), made once for a whole tile.
#pragma once

#include <llvm/IR/Instruction.h>

namespace refcl::compiler::vectorize {

class WideCode;

bool is_tile_hook(const llvm::Instruction& instruction);

// Of those, the ones that give all work-items the same answer.
bool is_uniform_hook(const llvm::Instruction& instruction);

void widen_hook(WideCode& code, llvm::Instruction& hook);

}  // namespace refcl::compiler::vectorize
