// The component-wise floating-point built-ins, each with its exact value and the error that it may have.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tests/compiler/math/samples.hpp"

namespace refcl::test {

// In ULP; 0 stands for the correctly rounded result. A format without a bound lacks the function.
struct Bounds {
  std::optional<double> for_half;
  std::optional<double> for_float;
  std::optional<double> for_double;

  std::optional<double> operator[](const Format& format) const {
    return format == kHalf ? for_half : format == kFloat ? for_float : for_double;
  }
};

// A sample, as the reference takes it.
struct Arguments {
  const Format& format;
  const Sample& sample;
  Real x;
  Real y;
  Real z;
};

struct Function {
  std::string name;
  Takes takes;
  Bounds bounds;
  void (*reference)(mpfr_ptr result, Arguments& arguments);
  // What evaluates it, if not `name(arguments)`; see evaluation.hpp.
  std::string expression = {};
  bool gives_int = false;

  std::string call() const;
};

const std::vector<Function>& functions();

}  // namespace refcl::test
