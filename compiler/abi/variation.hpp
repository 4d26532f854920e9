// How a kernel is made to use the freedoms that the specification grants to a driver's arithmetic.
//
// `refcl compare` has devices that ask for a compiler::Variation. Their kernels pass each result that another driver
// might compute differently through a hook, so one compilation serves any number of experiments.
#pragma once

#include <cstdint>

namespace refcl::abi::variation {

// Each with the operands that its hook gets.
enum class Operation : std::uint32_t {
  multiply_add,  // a * b + c
  product,       // a * b, which may reach an addition unrounded
  sum,           // a + b in `half`, which may be kept in `float`
  reordered,     // a step of a computation that may be rearranged; `a` is the largest operand
  division,      // as `function`, but exact under -cl-fp32-correctly-rounded-divide-sqrt
  function,      // the bound is `a` ULP of the result or of `b`, whichever is larger, plus `c`
  extremum,      // either zero may be the smaller one; `a` and `b` are given where a NaN leaves the result open
  coordinate,    // `a` is the sampler's bits
  pixel_read,    // likewise
  pixel_write,
  unspecified,  // an integer whose value the specification leaves open
  atomic,       // has no hook of its own
};

constexpr std::uint32_t bit(Operation operation) { return 1U << static_cast<std::uint32_t>(operation); }

}  // namespace refcl::abi::variation

// Only the program that has such devices defines these. `site` numbers the places in the kernel.
extern "C" {

// As each work-item starts, with a bit for each operation that the kernel has.
[[gnu::weak, gnu::visibility("default")]] void refcl_vary_begin(std::uint32_t operations);

// The caller rounds what this returns to its type, which has `bits` bits.
[[gnu::weak, gnu::visibility("default")]] double refcl_vary_real(refcl::abi::variation::Operation operation,
                                                                 std::uint32_t bits, std::uint32_t site, double result,
                                                                 double a, double b, double c);

[[gnu::weak, gnu::visibility("default")]] std::uint64_t refcl_vary_integer(std::uint32_t site, std::uint64_t result,
                                                                           std::uint32_t is_unspecified);
}
