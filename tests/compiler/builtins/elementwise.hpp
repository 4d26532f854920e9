// Checks built-ins that work element by element against references on the host, many in one kernel.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/compiler/builtins/scalar_type.hpp"

namespace refcl::test {

struct Operand {
  ScalarType type;
  Values values;
};

struct Call {
  // Of the operands x, y and z. `#` stands for the vector size, and for nothing in a scalar.
  std::string expression;
  ScalarType result;
  std::function<Value(Value x, Value y, Value z)> reference;
  enum Forms { both, scalar, vector } forms = both;
};

// Three operands: random values, and every combination of the type's edge values.
std::vector<Operand> three_operands(const ScalarType& type);

// Makes each call on scalars, and on vectors of one size. The sizes take turns, from `first_turn` on: to compile every
// function of a family at every size would take minutes.
void expect_elementwise(std::vector<Operand> operands, const std::vector<Call>& calls, std::size_t first_turn);

}  // namespace refcl::test
