// The OpenCL C built-in library, as spir64 bitcode inside the compiler.
#pragma once

#include <string_view>

namespace llvm {
class FunctionType;
class LLVMContext;
class Module;
}  // namespace llvm

namespace refcl::compiler {

// Whether the library defines the (mangled) symbol.
bool is_builtin(std::string_view symbol);

// The type of a function that the library defines; null for any other symbol.
llvm::FunctionType* builtin_type(llvm::LLVMContext& context, std::string_view symbol);

// Gives an internal definition to each built-in that the module uses without defining it, and to all that those use.
// A function that the module defines itself never replaces one that a built-in calls. Throws std::runtime_error.
void link_builtins(llvm::Module& module);

}  // namespace refcl::compiler
