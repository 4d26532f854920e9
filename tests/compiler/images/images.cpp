#include "tests/compiler/images/images.hpp"

#include <numeric>

namespace refcl::test {

cl_image_desc Shape::descriptor() const {
  cl_image_desc result{};
  result.image_type = type;
  result.image_width = size[0];
  if (dimensions >= 2) result.image_height = size[1];
  if (dimensions == 3) result.image_depth = size[2];
  if (is_array()) result.image_array_size = size.at(dimensions);
  return result;
}

std::string Shape::build_options() const {
  return std::string("-cl-std=CL3.0 -D IMAGE=") + name + "_t -D COORD(v)=(v)." + components;
}

Shape row_of(size_t width) {
  Shape shape = k2d;
  shape.size = {width, 1, 1};
  return shape;
}

OwnedMemory make_buffer(size_t size, cl_mem_flags flags, void* host) {
  cl_int code = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(context(), flags, size, host, &code);
  check(code);
  return OwnedMemory(buffer);
}

OwnedMemory make_image(const cl_image_format& format, const cl_image_desc& descriptor, cl_mem_flags flags, void* host) {
  cl_int code = CL_SUCCESS;
  cl_mem image = clCreateImage(context(), flags, &format, &descriptor, host, &code);
  check(code);
  return OwnedMemory(image);
}

OwnedMemory make_image(const cl_image_format& format, const Shape& shape, const void* pixels) {
  cl_image_desc descriptor = shape.descriptor();
  OwnedMemory buffer;
  if (shape.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    buffer = make_buffer(shape.pixels() * sizeof(Float4));
    descriptor.mem_object = buffer;
  }
  OwnedMemory image = make_image(format, descriptor);
  if (pixels != nullptr) {
    check(clEnqueueWriteImage(queue(), image, CL_TRUE, kZero.data(), shape.size.data(), 0, 0, pixels, 0, nullptr,
                              nullptr));
  }
  return image;
}

OwnedSampler make_sampler(cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter) {
  cl_int code = CL_SUCCESS;
  cl_sampler sampler = clCreateSampler(context(), normalized, addressing, filter, &code);
  check(code);
  return OwnedSampler(sampler);
}

std::vector<cl_image_format> supported_formats(cl_mem_flags flags, cl_mem_object_type type) {
  cl_uint count = 0;
  check(clGetSupportedImageFormats(context(), flags, type, 0, nullptr, &count));
  std::vector<cl_image_format> formats(count);
  check(clGetSupportedImageFormats(context(), flags, type, count, formats.data(), nullptr));
  return formats;
}

Bytes counting_bytes(size_t count, std::uint8_t first) {
  Bytes bytes(count);
  std::iota(bytes.begin(), bytes.end(), first);
  return bytes;
}

}  // namespace refcl::test
