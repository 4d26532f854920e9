#include "oracle/trace/geometry.hpp"

#include <algorithm>

#include "support/pixel_format.hpp"

namespace refcl::trace {

Box make_box(std::uint64_t start, const Sizes& extent, std::uint64_t row_pitch, std::uint64_t slice_pitch) {
  if (row_pitch == 0) row_pitch = extent[0];
  return {start, extent, row_pitch, slice_pitch != 0 ? slice_pitch : row_pitch * extent[1]};
}

std::optional<std::uint64_t> end_of(const Box& box) {
  using Wide = __uint128_t;
  constexpr Wide kLimit = Wide{1} << 62;
  const auto [bytes, rows, slices] = box.extent;
  if (bytes == 0 || rows == 0 || slices == 0 || slices >= kLimit || box.slice_pitch >= kLimit ||
      box.row_pitch < bytes || box.slice_pitch < Wide{box.row_pitch} * rows) {
    return std::nullopt;
  }
  const Wide end = Wide{box.start} + bytes + Wide{rows - 1} * box.row_pitch + Wide{slices - 1} * box.slice_pitch;
  return end < kLimit ? std::optional(static_cast<std::uint64_t>(end)) : std::nullopt;
}

bool fits(const Box& box, std::uint64_t size) {
  const std::optional<std::uint64_t> end = end_of(box);
  return end && *end <= size;
}

Region region_of(const Box& box, const void* base) {
  return {reinterpret_cast<std::byte*>(reinterpret_cast<std::uintptr_t>(base) + box.start), box.extent, box.row_pitch,
          box.slice_pitch};
}

Sizes origin_of(std::uint64_t offset, const Box& box) {
  const std::uint64_t in_slice = offset % box.slice_pitch;
  return {in_slice % box.row_pitch, in_slice / box.row_pitch, offset / box.slice_pitch};
}

std::uint64_t channel_size(const Image& image) { return refcl::channel_size(image.channel_type); }

std::uint64_t pixel_size(const Image& image) { return refcl::pixel_size({image.order, image.channel_type}); }

bool is_normalized(const Image& image) {
  constexpr std::array<cl_channel_type, 4> kTypes = {CL_SNORM_INT8, CL_SNORM_INT16, CL_UNORM_INT8, CL_UNORM_INT16};
  return is_packed(image.channel_type) || std::ranges::count(kTypes, image.channel_type) != 0;
}

bool is_srgb(const Image& image) { return refcl::is_srgb({image.order, image.channel_type}); }

Box box_of(const Image& image, const Sizes& origin, const Sizes& extent) {
  const std::uint64_t pixel = pixel_size(image);
  const std::uint64_t slice_pitch = image.row_pitch * image.extent[1];
  return {origin[0] * pixel + origin[1] * image.row_pitch + origin[2] * slice_pitch,
          {extent[0] * pixel, extent[1], extent[2]},
          image.row_pitch,
          slice_pitch};
}

cl_image_desc description_of(const Image& image) {
  cl_image_desc description = {};
  description.image_type = image.type;
  description.image_width = image.extent[0];
  switch (image.type) {
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: description.image_array_size = image.extent[1]; break;
    case CL_MEM_OBJECT_IMAGE2D: description.image_height = image.extent[1]; break;
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      description.image_height = image.extent[1];
      description.image_array_size = image.extent[2];
      break;
    case CL_MEM_OBJECT_IMAGE3D:
      description.image_height = image.extent[1];
      description.image_depth = image.extent[2];
      break;
    default: break;
  }
  return description;
}

}  // namespace refcl::trace
