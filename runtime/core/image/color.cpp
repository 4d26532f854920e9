#include "runtime/core/image/color.hpp"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "runtime/core/image/format.hpp"
#include "support/processor.hpp"

namespace refcl {
namespace {

constexpr std::size_t kAlpha = 3;

double srgb_to_linear(double c) { return c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4); }

float round_up(double value) {
  const auto nearest = static_cast<float>(value);
  return nearest < value ? std::nextafter(nearest, INFINITY) : nearest;
}

refcl_srgb_curve tabulate_srgb() {
  const StandardFloatingPoint mode;
  refcl_srgb_curve curve{};
  for (int code = 1; code < 256; ++code) {
    curve.linear[code] = static_cast<float>(srgb_to_linear(code / 255.0));
    curve.threshold[code] = round_up(srgb_to_linear((code - 0.5) / 255.0));
  }
  return curve;
}

std::uint32_t encode_srgb(float value) {
  const auto steps = std::span(srgb_curve().threshold).subspan(1);
  const auto next = std::ranges::partition_point(steps, [&](float threshold) { return value >= threshold; });
  return static_cast<std::uint32_t>(next - steps.begin());
}

std::uint32_t encode_channel(const cl_image_format& format, const refcl_pixel_layout& layout, std::size_t component,
                             std::uint32_t bits) {
  const std::int64_t low = -std::int64_t{layout.sign[component]};
  const std::int64_t high = low + layout.mask[component];
  const auto value = std::bit_cast<float>(bits);
  if (format.image_channel_data_type == CL_FLOAT) return bits;
  if (layout.encoding == REFCL_CHANNEL_HALF) return cl_half_from_float(value, CL_HALF_RTE);
  if (layout.encoding == REFCL_CHANNEL_SRGB && component != kAlpha) return encode_srgb(value);
  if (layout.encoding == REFCL_CHANNEL_PLAIN) {
    const std::int64_t integer = low < 0 ? std::int64_t{std::bit_cast<std::int32_t>(bits)} : std::int64_t{bits};
    return static_cast<std::uint32_t>(std::clamp(integer, low, high));
  }
  if (std::isnan(value)) return 0;
  const auto scale = static_cast<float>(high);
  return static_cast<std::uint32_t>(std::lrint(std::clamp(value * scale, static_cast<float>(low), scale)));
}

}  // namespace

Pixel encode_color(const cl_image_format& format, const void* color) {
  const StandardFloatingPoint mode;
  std::array<std::uint32_t, 4> components{};
  std::memcpy(components.data(), color, format.image_channel_order == CL_DEPTH ? sizeof(float) : sizeof components);

  const refcl_pixel_layout layout = pixel_layout(format);
  std::array<std::uint32_t, 4> words{};
  for (std::size_t c = 0; c < components.size(); ++c) {
    if (layout.write_mask[c] == 0) continue;
    const std::uint32_t channel = encode_channel(format, layout, c, components[c]) & layout.write_mask[c];
    words[layout.shift[c] / 32] |= channel << layout.shift[c] % 32;
  }
  return std::bit_cast<Pixel>(words);
}

const refcl_srgb_curve& srgb_curve() {
  static const refcl_srgb_curve curve = tabulate_srgb();
  return curve;
}

}  // namespace refcl
