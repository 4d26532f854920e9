// How far a driver's result of one operation may be from refcl's (OpenCL C, "Relative Error as ULPs").
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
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

// These are inline, since vector code is made of them.
[[gnu::always_inline]] inline double binade(double value) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) & 0x7ff0000000000000);
}

// Of a value in a type with that many bits.
[[gnu::always_inline]] inline double ulp(double value, std::uint32_t bits) {
  if (bits == 16) return std::max(binade(value) * 0x1p-10, 0x1p-24);
  return bits == 32 ? std::max(binade(value) * 0x1p-23, 0x1p-149) : std::max(binade(value) * 0x1p-52, 0x1p-1074);
}

// The table's domain for a division. Within it, no order of two or three factors overflows or underflows.
[[gnu::always_inline]] inline bool is_moderate(double value, std::uint32_t bits) {
  const double limit = bits == 64 ? 0x1p510 : 0x1p62;
  return value == 0 || (std::abs(value) <= limit && std::abs(value) * limit >= 1);
}

[[gnu::always_inline]] inline ErrorBound reordered_bound(std::uint32_t bits, double result, double a, double b,
                                                         double c) {
  return {.allowed = ulp(std::max(std::abs(result), std::abs(a)), bits),
          .is_out_of_range = !std::isfinite(result) || !is_moderate(b, bits) || !is_moderate(c, bits)};
}

bool is_relaxed(const trace::Program& program);

}  // namespace refcl::oracle
