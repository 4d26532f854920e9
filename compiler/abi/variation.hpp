// How a kernel is made to use the freedoms that the specification grants to a driver.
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
  reordered,     // a step that relaxed maths may rearrange; `a` is the largest term, and `b` and `c` are factors
  division,      // of `b` by `c`, or a square root, within `a` ULP
  function,      // the bound is `a` ULP of the result or of `b`, whichever is larger, plus `c`
  extremum,      // either zero may be the smaller one
  coordinate,    // `a` is the sampler's bits
  pixel_read,    // likewise
  pixel_write,
  accumulation,  // a + b, in a kernel whose atomics may decide the order of its additions
  reduction,     // a collective sum of `b` terms, whose magnitudes add up to `a`

  // For these three, `a` is a Family, and `b` and `c` are the arguments.
  half_function,
  native_function,
  relaxed_function,

  equality,  // the result is about to be tested for equality with `a`

  // These have hooks of their own, or none.
  open_bits,  // of a NaN, of a large quotient of `remquo`, or of `ilogb` of 0 or a NaN
  atomic,
  sub_group,
};

constexpr std::uint32_t bit(Operation operation) { return 1U << static_cast<std::uint32_t>(operation); }

// Functions whose errors have the same form under relaxed maths (OpenCL C, "Relative Error as ULPs").
enum class Family : std::uint32_t {
  none,  // relaxed maths leaves its bound as it is
  arc,   // acos, asin and atan
  plain,
  sin,
  sinpi,
  tan,
  tanpi,
  exp,
  expm1,
  hyperbolic,
  log,
  log1p,  // and atanh
  acosh,
  asinh,
  pow,
};

// Vector code calls these three once for a tile of work-items, the last two in their forms for tiles.
inline constexpr const char* kBeginHook = "refcl_vary_begin";
inline constexpr const char* kRealHook = "refcl_vary_real";
inline constexpr const char* kLoopHook = "refcl_vary_loop";

// What refcl_vary_open_bits may ask for.
enum class OpenBits : std::uint32_t { as_refcl, other_sign, all_set };

}  // namespace refcl::abi::variation

// Only the program that has such devices defines these.
extern "C" {

// As each work-item or tile starts, with a bit for each operation that the kernel has.
[[gnu::weak, gnu::visibility("default")]] void refcl_vary_begin(std::uint32_t operations);

// The caller rounds what this returns to its type, which has `bits` bits. `site` numbers the places in the kernel.
[[gnu::weak, gnu::visibility("default")]] double refcl_vary_real(refcl::abi::variation::Operation operation,
                                                                 std::uint32_t bits, std::uint32_t site, double result,
                                                                 double a, double b, double c);

// The same for a tile of `count` work-items, of which `active` has a bit for each that runs. The results are changed in
// place, and mean nothing for the others.
[[gnu::weak, gnu::visibility("default")]] void refcl_vary_real_in_tile(refcl::abi::variation::Operation operation,
                                                                       std::uint32_t bits, std::uint32_t site,
                                                                       std::uint32_t count, std::uint64_t active,
                                                                       double* results, const double* a,
                                                                       const double* b, const double* c);

[[gnu::weak, gnu::visibility("default")]] refcl::abi::variation::OpenBits refcl_vary_open_bits();

// Before each atomic operation, where another work-group may get a turn. `operand` has the bits of the last value that
// the operation takes, or 0. Unless this returns 0, the group's other work-items get a turn after the operation.
[[gnu::weak, gnu::visibility("default")]] std::uint32_t refcl_vary_atomic(std::uint64_t address, std::uint64_t operand);

// Before each iteration of a loop, which a varied value may keep from ending. Unless this is 0, the function returns.
[[gnu::weak, gnu::visibility("default")]] std::uint32_t refcl_vary_loop();
[[gnu::weak, gnu::visibility("default")]] std::uint32_t refcl_vary_loop_in_tile(std::uint64_t active);

// The result of get_max_sub_group_size, given refcl's own.
[[gnu::weak, gnu::visibility("default")]] std::uint32_t refcl_vary_max_sub_group_size(std::uint32_t size);
}
