// Which image functions suit which formats and samplers (OpenCL C, "Image Read and Write Functions").
#pragma once

#include <cstdint>
#include <optional>

#include "compiler/abi/check.hpp"

namespace refcl::check::kernel {

enum class ImageMisuse : std::uint8_t {
  channel_type,         // the function's colour does not suit it
  integer_coordinates,  // with a sampler that normalizes, filters or repeats
  filtered_integers,
  unnormalized_repeat,
};

// `sampler` has refcl_sampler_bits and those of abi::check.
std::optional<ImageMisuse> misuse_in_read(const refcl_image& image, abi::check::Color color, std::uint32_t sampler);
std::optional<ImageMisuse> misuse_in_write(const refcl_image& image, abi::check::Color color);

// The colour of the functions that can both read and write the channel type.
abi::check::Color color_for(int channel_type);

}  // namespace refcl::check::kernel
