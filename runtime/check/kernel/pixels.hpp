// The pixels that decide the result of an image function (OpenCL C, "Addressing and Filter Modes").
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/core/image/geometry.hpp"

namespace refcl::check::kernel {

class Pixels {
 public:
  // `sampler` has refcl_sampler_bits and those of abi::check. The coordinates are as the program gave them.
  Pixels(const ImageGeometry& geometry, std::uint32_t sampler, const std::array<double, 3>& coordinates);

  // Whether the coordinates are outside the image, with no addressing mode that says what happens there.
  bool is_undefined() const { return is_undefined_; }

  // In bytes. They leave out the border, and neighbours that have no weight.
  std::span<const std::size_t> offsets() const { return {offsets_.data(), count_}; }

 private:
  // Multiplies the pixels by the one or two indices of one more dimension.
  void extend(std::span<const std::int64_t> indices, std::size_t size, std::size_t pitch);

  std::array<std::size_t, 8> offsets_ = {};
  std::size_t count_ = 1;
  bool is_undefined_ = false;
};

}  // namespace refcl::check::kernel
