// Expressions with no side effect and exactly the type that is asked for.
//
// Signed arithmetic cannot overflow, and neither the sign nor the payload of a NaN decides anything. In a portable
// kernel each expression has one value by the specification. Otherwise there are also rounding errors, division by zero
// and conversions out of range, to which refcl always gives the same value.
#pragma once

#include "oracle/fuzz/kernels/draft.hpp"

namespace refcl::fuzz {

// With operations at most `depth` deep.
std::string expression(Scope& scope, const Type& type, Level level, int depth = 1);
std::string condition(Scope& scope, Level level, int depth = 1);
std::string literal(Scope& scope, const Type& type);
// A function of floating-point values whose result has an error bound.
std::string approximation(Scope& scope, const Type& type, Level level, int depth);

// A uint. It is as often uniform as not, whatever the level allows.
std::string below(Scope& scope, Level level, const Word& limit);
std::string element_of(Scope& scope, const Variable& variable, Level level);

std::string convert(Scope& scope, std::string text, const Type& source, const Type& target);
std::string swizzle(const std::vector<int>& components);
// Integer arithmetic modulo the type's size.
std::string wrapping(const Type& type, const std::string& left, std::string_view sign, const std::string& right);
// As a piece that may give way to a constant.
std::string replaceable(const Type& type, const std::string& text);

}  // namespace refcl::fuzz
