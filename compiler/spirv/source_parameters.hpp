// A kernel's parameters as its source had them. Compilers leave them unnamed, and make many a pointer to bytes.
#pragma once

#include "compiler/spirv/reader.hpp"

namespace refcl::compiler::spirv {

// Each is empty if it is not known.
struct SourceParameter {
  std::string name;
  std::string pointer_type;  // as in OpenCL C, for a pointer to scalars
};

// One for each parameter of the OpFunction, which has been read.
std::vector<SourceParameter> source_parameters(const Reader& reader, const Instruction& function);

// For a parameter that is declared as a pointer to bytes: "float*" if all its loads and stores are of floats, and so
// on. Otherwise "void*".
std::string pointer_type_by_use(const llvm::Argument& pointer);

}  // namespace refcl::compiler::spirv
