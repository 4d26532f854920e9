// Evaluates OpenCL C expressions on the device.
#pragma once

#include <string>
#include <vector>

#include "tests/compiler/math/samples.hpp"

namespace refcl::test {

// An expression may use a sample's `x`, `y`, `z` (of the type `gentype`) and `n` (of the type `intn`), and the private
// variables `second` and `second_int` for a second result; `global_slot` and `local_slot` point to room for one in
// those address spaces. `scalar` is the type of one lane.
struct Expression {
  std::string text;
  int lanes = 1;
  bool gives_int = false;
};

// Gives each expression's value for each sample, all from one kernel. Consecutive samples fill a vector's lanes, and
// a scalar result is repeated in all of them.
std::vector<std::vector<double>> evaluate(const Format& format, const std::vector<Expression>& expressions,
                                          const std::vector<Sample>& samples,
                                          const std::string& options = "-cl-std=CL3.0");

}  // namespace refcl::test
