#include "runtime/check/kernel/pixels.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/abi/check.hpp"

namespace refcl::check::kernel {
namespace {

// As in the library, NaN and what is too large land outside any image.
constexpr double kLimit = 0x1p30;

std::int64_t floor_of(double value) {
  if (!(value > -kLimit)) return static_cast<std::int64_t>(-kLimit);
  const auto whole = static_cast<std::int64_t>(std::min(value, kLimit));
  return whole - (static_cast<double>(whole) > value ? 1 : 0);
}

// In float, to round as the library does.
float unnormalize(float at, std::uint32_t sampler, std::int64_t size) {
  if ((sampler & REFCL_SAMPLER_NORMALIZED) == 0) return at;
  const std::uint32_t mode = sampler & REFCL_SAMPLER_ADDRESS_MASK;
  if (mode == REFCL_SAMPLER_ADDRESS_REPEAT) at -= std::floor(at);
  if (mode == REFCL_SAMPLER_ADDRESS_MIRRORED_REPEAT) at = std::abs(at - 2.0F * std::nearbyint(0.5F * at));
  return at * static_cast<float>(size);
}

std::int64_t address(std::int64_t index, std::uint32_t mode, std::int64_t size) {
  if (mode == REFCL_SAMPLER_ADDRESS_CLAMP_TO_EDGE || mode == REFCL_SAMPLER_ADDRESS_MIRRORED_REPEAT) {
    return std::clamp<std::int64_t>(index, 0, size - 1);
  }
  if (mode == REFCL_SAMPLER_ADDRESS_REPEAT) return index < 0 ? index + size : index < size ? index : index - size;
  return index;
}

}  // namespace

Pixels::Pixels(const ImageGeometry& geometry, std::uint32_t sampler, const std::array<double, 3>& coordinates) {
  const std::array sizes = {geometry.width, geometry.height, geometry.slices};
  const std::array pitches = {geometry.element_size, geometry.row_pitch, geometry.slice_pitch};
  const std::uint32_t mode = sampler & REFCL_SAMPLER_ADDRESS_MASK;
  const bool is_integer = (sampler & abi::check::kIntegerCoordinates) != 0;
  const bool is_linear = !is_integer && (sampler & REFCL_SAMPLER_FILTER_LINEAR) != 0;

  for (unsigned dimension = 0; dimension < geometry.type.dimensions; ++dimension) {
    if (is_integer && coordinates[dimension] >= 0 &&
        coordinates[dimension] < static_cast<double>(static_cast<std::int64_t>(sizes[dimension]))) {
      offsets_.front() += static_cast<std::int64_t>(coordinates[dimension]) * pitches[dimension];
      continue;
    }
    const auto size = static_cast<std::int64_t>(sizes[dimension]);
    const double at =
        is_integer ? coordinates[dimension] : unnormalize(static_cast<float>(coordinates[dimension]), sampler, size);
    const double start = is_linear ? static_cast<float>(at) - 0.5F : at;
    const std::int64_t low = floor_of(start);
    const std::array indices = {address(low, mode, size), address(low + 1, mode, size)};
    extend(std::span(indices).first(is_linear && start != static_cast<double>(low) ? 2 : 1), sizes[dimension],
           pitches[dimension]);
    const bool is_inside = at >= 0 && (is_linear ? at <= static_cast<double>(size) : at < static_cast<double>(size));
    if (mode == REFCL_SAMPLER_ADDRESS_NONE && !is_inside) is_undefined_ = true;
  }
  if (!geometry.type.is_array) return;

  const auto layers = static_cast<std::int64_t>(geometry.slices);
  const std::int64_t layer = floor_of(std::nearbyint(coordinates[geometry.type.dimensions]));
  const std::int64_t nearest = std::clamp<std::int64_t>(layer, 0, layers - 1);
  if ((sampler & abi::check::kNoSampler) != 0 && layer != nearest) is_undefined_ = true;
  extend({&nearest, 1}, geometry.slices, geometry.slice_pitch);
}

void Pixels::extend(std::span<const std::int64_t> indices, std::size_t size, std::size_t pitch) {
  const std::size_t count_before = count_;
  const auto is_inside = [&](std::int64_t index) { return static_cast<std::size_t>(index) < size; };
  count_ *= std::ranges::count_if(indices, is_inside);
  // From the end, so that the pixels so far are the last to be overwritten.
  std::size_t end = count_;
  for (; !indices.empty(); indices = indices.first(indices.size() - 1)) {
    const std::int64_t index = indices.back();
    if (!is_inside(index)) continue;
    end -= count_before;
    for (std::size_t pixel = 0; pixel < count_before; ++pixel) offsets_[end + pixel] = offsets_[pixel] + index * pitch;
  }
}

}  // namespace refcl::check::kernel
