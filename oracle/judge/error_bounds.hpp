// How far a driver's result of one operation may be from refcl's (OpenCL C, "Relative Error as ULPs").
#pragma once

#include <cstdint>

#include "compiler/abi/variation.hpp"
#include "oracle/trace/model.hpp"

namespace refcl::oracle {

// What a launch's build options and images add to the specification's tables.
struct Limits {
  Limits() = default;
  Limits(const trace::Command& command, const trace::Program& program);

  bool is_relaxed = false;         // the options let a driver rearrange its arithmetic
  bool has_relaxed_table = false;  // which bounds errors only from OpenCL C 2.0 on
  bool divides_exactly = false;
  double pixel_read_error = 0;   // relative
  double pixel_write_error = 0;  // absolute
  bool writes_half_pixels = false;
  double shortest_side = 1 << 16;  // of an image, in pixels
};

struct ErrorBound {
  double allowed = 0;
  // Where the specification sets no bound, `allowed` is what drivers usually reach. A result that is off by more than
  // this, about 1%, no longer counts as a value of the function. Elsewhere it is 0.
  double tolerable = 0;
  bool is_out_of_range = false;  // the result may be anything
};

// The operands are those of refcl_vary_real.
ErrorBound error_bound(const Limits& limits, abi::variation::Operation operation, std::uint32_t bits, double result,
                       double a, double b, double c);

// Of a value in a type with that many bits.
double ulp(double value, std::uint32_t bits);

bool is_relaxed(const trace::Program& program);

}  // namespace refcl::oracle
