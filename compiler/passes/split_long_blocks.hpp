// Keeps the code generator's time in proportion to the length of straight-line code.
#pragma once

namespace llvm {
class Module;
}

namespace refcl::compiler::passes {

// The last step before code generation.
void split_long_blocks(llvm::Module& module);

}  // namespace refcl::compiler::passes
