// The symbols of overloaded functions, which Clang mangles as the Itanium C++ ABI says.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace refcl::compiler {

// "_Z3sinf" for "sin" and "f". The parameters are in the ABI's codes.
std::string mangled_symbol(llvm::StringRef name, llvm::StringRef parameters);

// "sin" for "_Z3sinf". A symbol that is not mangled is its own name.
llvm::StringRef unmangled_name(llvm::StringRef symbol);

// Whether the first parameter is an unsigned integer or a vector of them, which the types of the IR do not tell.
bool has_unsigned_first_parameter(llvm::StringRef symbol);

}  // namespace refcl::compiler
