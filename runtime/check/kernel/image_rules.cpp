#include "runtime/check/kernel/image_rules.hpp"

#include <CL/cl.h>

namespace refcl::check::kernel {

using abi::check::Color;

Color color_for(int channel_type) {
  switch (channel_type) {
    case CL_SIGNED_INT8:
    case CL_SIGNED_INT16:
    case CL_SIGNED_INT32: return Color::signed_integer;
    case CL_UNSIGNED_INT8:
    case CL_UNSIGNED_INT16:
    case CL_UNSIGNED_INT32: return Color::unsigned_integer;
    default: return Color::single;
  }
}

std::optional<ImageMisuse> misuse_in_write(const refcl_image& image, Color color) {
  if ((color == Color::half ? Color::single : color) == color_for(image.channel_type)) return std::nullopt;
  return ImageMisuse::channel_type;
}

std::optional<ImageMisuse> misuse_in_read(const refcl_image& image, Color color, std::uint32_t sampler) {
  if (misuse_in_write(image, color) || (color == Color::half && image.channel_type == CL_FLOAT))
    return ImageMisuse::channel_type;
  const std::uint32_t mode = sampler & REFCL_SAMPLER_ADDRESS_MASK;
  const bool repeats = mode == REFCL_SAMPLER_ADDRESS_REPEAT || mode == REFCL_SAMPLER_ADDRESS_MIRRORED_REPEAT;
  const bool normalizes = (sampler & REFCL_SAMPLER_NORMALIZED) != 0;
  const bool filters = (sampler & REFCL_SAMPLER_FILTER_LINEAR) != 0;
  if (filters && color_for(image.channel_type) != Color::single) return ImageMisuse::filtered_integers;
  if ((sampler & abi::check::kIntegerCoordinates) != 0 && (normalizes || filters || repeats))
    return ImageMisuse::integer_coordinates;
  if (repeats && !normalizes) return ImageMisuse::unnormalized_repeat;
  return std::nullopt;
}

}  // namespace refcl::check::kernel
