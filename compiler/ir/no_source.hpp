// Tells a kernel that came as SPIR-V from one of OpenCL C.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace refcl::compiler {

// An attribute of the former.
inline constexpr llvm::StringLiteral kNoSourceAttribute = "refcl.no_source";

}  // namespace refcl::compiler
