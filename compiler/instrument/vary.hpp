// Passes each result that the specification does not fix through a hook of abi/variation.hpp.
#pragma once

#include "compiler/module.hpp"

namespace llvm {
class Function;
}

namespace refcl::compiler::instrument {

// Does nothing unless the device asks for it. Comes before the built-ins are linked, whose insides stay as they are.
void vary(llvm::Function& kernel, const Device& device);

}  // namespace refcl::compiler::instrument
