// The types of image, and where an image's pixels lie in linear memory.
#pragma once

#include <CL/cl.h>

#include <array>
#include <cstddef>
#include <string_view>

#include "runtime/storage/region.hpp"

namespace refcl {

struct ImageType {
  cl_mem_object_type name;
  std::string_view in_kernels;  // the OpenCL C type, without `_t` or `_depth_t`
  unsigned dimensions;          // without the array's
  bool is_array;

  bool has_slices() const { return is_array || dimensions == 3; }
};

// Null if `name` is not a type of image.
const ImageType* find_image_type(cl_mem_object_type name);

// An origin or a region as the API has them: in pixels, with an array's index after the last dimension.
using PixelCoordinates = std::array<std::size_t, 3>;

// A dimension that the type lacks has size 1, and every pitch is set.
struct ImageGeometry {
  ImageType type;
  std::size_t element_size;
  std::size_t width;
  std::size_t height;
  std::size_t slices;  // the depth or the array size
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;

  // A pitch of 0 stands for the least one. Refuses, with `code`, pitches that are too small, and sizes that overflow.
  void set_pitches(std::size_t row, std::size_t slice, cl_int code);

  // The same type and elements in another size, tightly packed.
  ImageGeometry cropped(const PixelCoordinates& region) const;

  PixelCoordinates size() const;
  std::size_t size_in_bytes() const { return slice_pitch * slices; }
  std::size_t reported_slice_pitch() const { return type.has_slices() ? slice_pitch : 0; }

  // Refuses a region that is empty or reaches outside.
  Region part(const void* pixels, const PixelCoordinates& origin, const PixelCoordinates& region) const;
  Region whole(const void* pixels) const { return part(pixels, {}, size()); }

 private:
  bool has_layers_for_rows() const { return type.name == CL_MEM_OBJECT_IMAGE1D_ARRAY; }
};

}  // namespace refcl
