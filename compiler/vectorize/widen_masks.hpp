// Without mask registers, a mask is best kept as the vector of 32-bit lanes that a comparison gives and a blend takes.
// Left alone, LLVM packs a vector of i1 into narrower lanes at the end of each block, and unpacks it in the next.
#pragma once

#include "compiler/vectorize/tile.hpp"

namespace llvm {
class Function;
}

namespace refcl::compiler::vectorize {

// No optimization may follow, or it would be undone.
void widen_masks(llvm::Function& function, const Simd& simd);

}  // namespace refcl::compiler::vectorize
