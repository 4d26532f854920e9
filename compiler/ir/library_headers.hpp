// How a module from SPIR-V tells the program's own code from that of a library's headers.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace refcl::compiler {

// The flag of a module in which the functions of such headers are described as artificial.
inline constexpr llvm::StringLiteral kLibraryHeadersFlag = "refcl.library_headers";

}  // namespace refcl::compiler
