#include "runtime/core/image/geometry.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace refcl {
namespace {

constexpr auto kTypes = std::to_array<ImageType>({
    {CL_MEM_OBJECT_IMAGE1D, "image1d", 1, false},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER, "image1d_buffer", 1, false},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array", 1, true},
    {CL_MEM_OBJECT_IMAGE2D, "image2d", 2, false},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array", 2, true},
    {CL_MEM_OBJECT_IMAGE3D, "image3d", 3, false},
});

}  // namespace

const ImageType* find_image_type(cl_mem_object_type name) {
  const auto* type = std::ranges::find(kTypes, name, &ImageType::name);
  return type == kTypes.end() ? nullptr : type;
}

void ImageGeometry::set_pitches(std::size_t row, std::size_t slice, cl_int code) {
  const std::size_t row_size = checked_product(width, element_size, code);
  row_pitch = row != 0 ? row : row_size;
  require(row_pitch >= row_size, code, "the row pitch is {} bytes, and a row has {}", row_pitch, row_size);
  const std::size_t slice_size = checked_product(row_pitch, height, code);
  slice_pitch = slice != 0 ? slice : slice_size;
  require(slice_pitch >= slice_size, code, "the slice pitch is {} bytes, and a slice has {}", slice_pitch, slice_size);
  checked_product(slice_pitch, slices, code);
}

ImageGeometry ImageGeometry::cropped(const PixelCoordinates& region) const {
  ImageGeometry result = {type, element_size, region[0], region[1], region[2]};
  if (has_layers_for_rows()) std::swap(result.height, result.slices);
  result.set_pitches(0, 0, CL_INVALID_VALUE);
  return result;
}

PixelCoordinates ImageGeometry::size() const {
  return has_layers_for_rows() ? PixelCoordinates{width, slices, 1} : PixelCoordinates{width, height, slices};
}

Region ImageGeometry::part(const void* pixels, const PixelCoordinates& origin, const PixelCoordinates& region) const {
  const PixelCoordinates limit = size();
  for (std::size_t axis = 0; axis < limit.size(); ++axis) {
    require(region[axis] != 0, CL_INVALID_VALUE, "region[{}] is 0", axis);
    require(origin[axis] < limit[axis] && region[axis] <= limit[axis] - origin[axis], CL_INVALID_VALUE,
            "origin[{0}] is {1} and region[{0}] is {2}, but the image's size in that dimension is {3}", axis,
            origin[axis], region[axis], limit[axis]);
  }
  Region result = {static_cast<std::byte*>(const_cast<void*>(pixels)),
                   {region[0] * element_size, region[1], region[2]},
                   has_layers_for_rows() ? slice_pitch : row_pitch,
                   has_layers_for_rows() ? size_in_bytes() : slice_pitch};
  result.start = result.row(origin[1], origin[2]) + origin[0] * element_size;
  return result;
}

}  // namespace refcl
