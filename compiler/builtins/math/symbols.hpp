// The addresses of the `__refcl_math_*` functions, which the maths built-ins call and do not define.
#pragma once

#include <span>

namespace refcl::compiler {

struct MathSymbol {
  const char* name;
  void* address;
};

// Each function takes and returns floats or doubles in the C calling convention, and has no side effect. With
// `has_fma`, they need a CPU with FMA and give the same bits on every such CPU.
std::span<const MathSymbol> math_symbols(bool has_fma);

}  // namespace refcl::compiler
