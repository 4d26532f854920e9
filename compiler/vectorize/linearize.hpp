// Writes the vector form of a function's control flow.
#pragma once

#include "compiler/vectorize/divergence.hpp"

namespace refcl::compiler::vectorize {

// Gives `wide`, which has the same parameters as the function that was analysed, a body that does the work of a whole
// tile. Its parameters `column` and `row` are not read.
void linearize(llvm::Function& wide, const Divergence& divergence, const Simd& simd, unsigned column, unsigned row);

}  // namespace refcl::compiler::vectorize
