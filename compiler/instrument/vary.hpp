// Passes each result that the specification does not fix through a hook of abi/variation.hpp.
#pragma once

#include "compiler/generation.hpp"

namespace llvm {
class Function;
}

namespace refcl::compiler::instrument {

// Does nothing for Variation::none. Comes before the built-ins are linked, whose insides stay as they are.
void vary(llvm::Function& kernel, Variation variation);

}  // namespace refcl::compiler::instrument
