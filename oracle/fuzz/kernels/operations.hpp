// The operators and built-in functions that expressions are made of.
#pragma once

#include "oracle/fuzz/kernels/type.hpp"
#include "oracle/fuzz/target.hpp"

namespace refcl::fuzz {

// For a portable kernel, only `maths` has results with an error.
enum class Operations { operators, built_ins, maths };

// In a form, $a, $b and $c are operands of the type $T. $U is the unsigned type of its size, $I an `int` with as many
// components, and $n some uint.
std::vector<std::string_view> forms_of(Operations group, const Type& type, const Target& target);

}  // namespace refcl::fuzz
