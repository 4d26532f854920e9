// Makes and inspects small images of every type.
#pragma once

#include <array>
#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {

using Bytes = std::vector<std::uint8_t>;
using Size3 = std::array<size_t, 3>;
using Float4 = std::array<float, 4>;
using Int4 = std::array<std::int32_t, 4>;

inline constexpr cl_image_format kRgba8 = {CL_RGBA, CL_UNORM_INT8};
inline constexpr cl_image_format kRgbaFloat = {CL_RGBA, CL_FLOAT};
inline constexpr cl_image_format kRedByte = {CL_R, CL_UNSIGNED_INT8};
inline constexpr Size3 kZero = {0, 0, 0};

struct Shape {
  const char* name;  // the OpenCL C type, without `_t`
  cl_mem_object_type type;
  Size3 size;              // as a region: an array's size follows its last dimension
  int dimensions;          // without the layer
  const char* components;  // those of a 4-vector that make a coordinate

  size_t pixels() const { return size[0] * size[1] * size[2]; }
  bool is_array() const { return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY; }
  cl_image_desc descriptor() const;
  // Defines IMAGE and COORD(vector).
  std::string build_options() const;

  friend void PrintTo(const Shape& shape, std::ostream* out) { *out << shape.name; }
};

inline constexpr Shape k1d = {"image1d", CL_MEM_OBJECT_IMAGE1D, {5, 1, 1}, 1, "x"};
inline constexpr Shape k1dBuffer = {"image1d_buffer", CL_MEM_OBJECT_IMAGE1D_BUFFER, {5, 1, 1}, 1, "x"};
inline constexpr Shape k1dArray = {"image1d_array", CL_MEM_OBJECT_IMAGE1D_ARRAY, {5, 3, 1}, 1, "xy"};
inline constexpr Shape k2d = {"image2d", CL_MEM_OBJECT_IMAGE2D, {5, 3, 1}, 2, "xy"};
inline constexpr Shape k2dArray = {"image2d_array", CL_MEM_OBJECT_IMAGE2D_ARRAY, {5, 3, 4}, 2, "xyzw"};
inline constexpr Shape k3d = {"image3d", CL_MEM_OBJECT_IMAGE3D, {5, 3, 4}, 3, "xyzw"};
inline constexpr Shape k2dDepth = {"image2d_depth", CL_MEM_OBJECT_IMAGE2D, {5, 3, 1}, 2, "xy"};
inline constexpr Shape k2dArrayDepth = {"image2d_array_depth", CL_MEM_OBJECT_IMAGE2D_ARRAY, {5, 3, 4}, 2, "xyzw"};
inline constexpr std::array kShapes = {k1d, k1dBuffer, k1dArray, k2d, k2dArray, k3d};

// A 2D image of one row.
Shape row_of(size_t width);

OwnedMemory make_buffer(size_t size, cl_mem_flags flags = 0, void* host = nullptr);
OwnedMemory make_image(const cl_image_format& format, const cl_image_desc& descriptor, cl_mem_flags flags = 0,
                       void* host = nullptr);
// `pixels` are tightly packed, or null.
OwnedMemory make_image(const cl_image_format& format, const Shape& shape, const void* pixels = nullptr);
OwnedSampler make_sampler(cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter);

std::vector<cl_image_format> supported_formats(cl_mem_flags flags, cl_mem_object_type type);

template <class T>
T image_info(cl_mem image, cl_image_info name) {
  T value{};
  check(clGetImageInfo(image, name, sizeof value, &value, nullptr));
  return value;
}

template <class T>
T memory_info(cl_mem memory, cl_mem_info name) {
  T value{};
  check(clGetMemObjectInfo(memory, name, sizeof value, &value, nullptr));
  return value;
}

template <class T = std::uint8_t>
std::vector<T> contents(cl_mem image, const Shape& shape) {
  std::vector<T> data(shape.pixels() * image_info<size_t>(image, CL_IMAGE_ELEMENT_SIZE) / sizeof(T));
  check(clEnqueueReadImage(queue(), image, CL_TRUE, kZero.data(), shape.size.data(), 0, 0, data.data(), 0, nullptr,
                           nullptr));
  return data;
}

// first, first + 1, ...
Bytes counting_bytes(size_t count, std::uint8_t first = 1);

}  // namespace refcl::test
