// Clang's output, less what its extensions to OpenCL C can put there.
#pragma once

namespace llvm {
class Module;
}

namespace refcl::compiler {

// Afterwards no pragma, attribute or `__builtin_` function changes a result or how code is generated, and each
// store writes only what the source assigns.
void normalize(llvm::Module& ir);

}  // namespace refcl::compiler
