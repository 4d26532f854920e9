// One way of using the freedoms that the specification grants to a driver's arithmetic.
#pragma once

#include <cstdint>

namespace refcl::oracle {

struct Variation {
  // Which way each result leans. A driver is consistent, so chance depends only on the seed, the place and the value.
  // The error of an approximation also drifts with the value, which biases every difference of two results.
  enum class Bias { none, up, down, outward, inward, by_place, by_value, drifting };

  Bias contraction = Bias::none;  // up fuses whatever might be fused, and down fuses nothing
  Bias accuracy = Bias::none;     // of built-ins, images and rearranged arithmetic, by their whole bounds
  bool flushes_denormals = false;
  bool scrambles_unspecified = false;
  std::uint64_t seed = 0;

  // What the command allows.
  bool divides_exactly = false;
  double pixel_read_error = 0;   // relative
  double pixel_write_error = 0;  // absolute
  bool writes_half_pixels = false;
  double shortest_side = 1;  // of an image, in pixels
};

// For all kernels that start from now on. They need a device that compiler/abi/variation.hpp describes.
void set_variation(const Variation& variation);

// The bits of the abi::variation::Operations that the latest of those kernels has.
std::uint32_t varied_operations();

}  // namespace refcl::oracle
