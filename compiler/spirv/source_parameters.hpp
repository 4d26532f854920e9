// A kernel's parameters as its debug information has them. Compilers leave them unnamed otherwise, and give many a
// pointer to bytes.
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

}  // namespace refcl::compiler::spirv
