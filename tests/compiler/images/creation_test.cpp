// Creating images, alone and over other memory objects, and asking about them.
#include <gtest/gtest.h>

#include <cstdint>

#include "tests/compiler/images/images.hpp"

namespace refcl::test {
namespace {

// The arguments of a valid call, for a test to make invalid.
struct Creation {
  cl_image_desc descriptor = k2d.descriptor();
  cl_image_format format = kRgba8;
  cl_mem_flags flags = 0;
  void* host = nullptr;

  cl_int code() const {
    cl_int code = 1;
    cl_mem image = clCreateImage(context(), flags, &format, &descriptor, host, &code);
    EXPECT_EQ(image != nullptr, code == CL_SUCCESS);
    if (image != nullptr) check(clReleaseMemObject(image));
    return code;
  }
};

template <class T>
cl_image_desc with(cl_image_desc descriptor, T cl_image_desc::* field, std::type_identity_t<T> value) {
  descriptor.*field = value;
  return descriptor;
}

cl_image_desc over(cl_mem parent, const Shape& shape, size_t row_pitch = 0) {
  cl_image_desc descriptor = with(shape.descriptor(), &cl_image_desc::image_row_pitch, row_pitch);
  descriptor.mem_object = parent;
  return descriptor;
}

size_t device_limit(cl_device_info name) {
  size_t limit = 0;
  check(clGetDeviceInfo(device(), name, sizeof limit, &limit, nullptr));
  return limit;
}

std::vector<size_t> geometry(cl_mem image) {
  std::vector<size_t> values;
  for (const cl_image_info name : {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH, CL_IMAGE_ARRAY_SIZE,
                                   CL_IMAGE_ELEMENT_SIZE, CL_IMAGE_ROW_PITCH, CL_IMAGE_SLICE_PITCH}) {
    values.push_back(image_info<size_t>(image, name));
  }
  values.push_back(memory_info<size_t>(image, CL_MEM_SIZE));
  return values;
}

using Sizes = std::vector<size_t>;

TEST(ImageCreation, QueriesDescribeEachType) {
  EXPECT_EQ(geometry(make_image(kRgba8, k1d)), (Sizes{5, 0, 0, 0, 4, 20, 0, 20}));
  EXPECT_EQ(geometry(make_image(kRgba8, k1dBuffer)), (Sizes{5, 0, 0, 0, 4, 20, 0, 20}));
  EXPECT_EQ(geometry(make_image(kRgba8, k1dArray)), (Sizes{5, 0, 0, 3, 4, 20, 20, 60}));
  EXPECT_EQ(geometry(make_image(kRgba8, k2d)), (Sizes{5, 3, 0, 0, 4, 20, 0, 60}));
  EXPECT_EQ(geometry(make_image(kRgba8, k2dArray)), (Sizes{5, 3, 0, 4, 4, 20, 60, 240}));
  EXPECT_EQ(geometry(make_image(kRgba8, k3d)), (Sizes{5, 3, 4, 0, 4, 20, 60, 240}));
  for (const Shape& shape : kShapes) {
    const OwnedMemory image = make_image(kRgba8, shape);
    EXPECT_EQ(memory_info<cl_mem_object_type>(image, CL_MEM_TYPE), shape.type);
    EXPECT_EQ(image_info<cl_image_format>(image, CL_IMAGE_FORMAT).image_channel_order, CL_RGBA);
    EXPECT_EQ(image_info<cl_image_format>(image, CL_IMAGE_FORMAT).image_channel_data_type, CL_UNORM_INT8);
    EXPECT_EQ(image_info<cl_mem>(image, CL_IMAGE_BUFFER) != nullptr, shape.type == CL_MEM_OBJECT_IMAGE1D_BUFFER);
    EXPECT_EQ(image_info<cl_uint>(image, CL_IMAGE_NUM_MIP_LEVELS), 0U);
    EXPECT_EQ(image_info<cl_uint>(image, CL_IMAGE_NUM_SAMPLES), 0U);
    EXPECT_EQ(contents(image, shape), Bytes(4 * shape.pixels(), 0));
  }
}

TEST(ImageCreation, FieldsThatATypeDoesNotUseAreIgnored) {
  cl_image_desc descriptor = k1d.descriptor();
  descriptor.image_height = descriptor.image_depth = descriptor.image_array_size = SIZE_MAX;
  EXPECT_EQ(geometry(make_image(kRgba8, descriptor)), (Sizes{5, 0, 0, 0, 4, 20, 0, 20}));
}

TEST(ImageCreation, HostMemoryIsCopiedOrUsedWithItsPitches) {
  cl_image_desc descriptor = k1dArray.descriptor();
  descriptor.image_row_pitch = 6;
  descriptor.image_slice_pitch = 12;
  Bytes host = counting_bytes(29);  // ends with the last pixel, as many applications' arrays do
  const OwnedMemory copied = make_image(kRedByte, descriptor, CL_MEM_COPY_HOST_PTR, host.data());
  const OwnedMemory used = make_image(kRedByte, descriptor, CL_MEM_USE_HOST_PTR, host.data());
  for (cl_mem image : {copied.get(), used.get()}) {
    EXPECT_EQ(geometry(image), (Sizes{5, 0, 0, 3, 1, 6, 12, 36}));
    EXPECT_EQ(contents(image, k1dArray), (Bytes{1, 2, 3, 4, 5, 13, 14, 15, 16, 17, 25, 26, 27, 28, 29}));
  }
  EXPECT_EQ(memory_info<void*>(copied, CL_MEM_HOST_PTR), nullptr);
  EXPECT_EQ(memory_info<void*>(used, CL_MEM_HOST_PTR), host.data());
}

TEST(ImageCreation, The11CallsWorkAndHaveTheirOwnErrors) {
  cl_int code = 1;
  Bytes host(1000);
  const auto plane = [&](size_t width, size_t pitch) {
    return clCreateImage2D(context(), CL_MEM_COPY_HOST_PTR, &kRgba8, width, 3, pitch, host.data(), &code);
  };
  const auto volume = [&](size_t depth, size_t pitch) {
    return clCreateImage3D(context(), CL_MEM_COPY_HOST_PTR, &kRgba8, 5, 3, depth, 0, pitch, host.data(), &code);
  };
  EXPECT_EQ(geometry(OwnedMemory(plane(5, 24))), (Sizes{5, 3, 0, 0, 4, 24, 0, 72}));
  EXPECT_EQ(geometry(OwnedMemory(volume(2, 80))), (Sizes{5, 3, 2, 0, 4, 20, 80, 160}));
  const auto is_refused = [&](cl_mem image) { return image == nullptr && code == CL_INVALID_IMAGE_SIZE; };
  EXPECT_TRUE(is_refused(plane(0, 0)));
  EXPECT_TRUE(is_refused(plane(5, 16)));
  EXPECT_TRUE(is_refused(volume(1, 0)));
  EXPECT_TRUE(is_refused(volume(2, 70)));
}

TEST(ImageCreation, OnlyAnEmptyPropertyListIsValid) {
  cl_int code = 1;
  const cl_image_desc descriptor = k2d.descriptor();
  const std::array<cl_mem_properties, 3> unknown = {0x7777, 1, 0};
  EXPECT_EQ(clCreateImageWithProperties(context(), unknown.data(), 0, &kRgba8, &descriptor, nullptr, &code), nullptr);
  EXPECT_EQ(code, CL_INVALID_PROPERTY);
  const OwnedMemory image(clCreateImageWithProperties(context(), &unknown[2], 0, &kRgba8, &descriptor, nullptr, &code));
  size_t size = 0;
  check(clGetMemObjectInfo(image, CL_MEM_PROPERTIES, 0, nullptr, &size));
  EXPECT_EQ(size, sizeof(cl_mem_properties));
}

TEST(ImageCreation, RefusesWrongFormats) {
  cl_int code = 1;
  const cl_image_desc descriptor = k2d.descriptor();
  EXPECT_EQ(clCreateImage(context(), 0, nullptr, &descriptor, nullptr, &code), nullptr);
  EXPECT_EQ(code, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  for (const cl_image_format format : std::vector<cl_image_format>{{0, CL_FLOAT},
                                                                   {CL_R, 0},
                                                                   {CL_RGB, CL_FLOAT},
                                                                   {CL_RGBA, CL_UNORM_SHORT_565},
                                                                   {CL_RGB, CL_UNORM_INT_101010_2}}) {
    EXPECT_EQ((Creation{.format = format}.code()), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  }
  EXPECT_EQ((Creation{.format = {CL_Rx, CL_FLOAT}}.code()), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ((Creation{k3d.descriptor(), {CL_DEPTH, CL_FLOAT}}.code()), CL_IMAGE_FORMAT_NOT_SUPPORTED);
}

TEST(ImageCreation, RefusesWrongFlagsAndHostPointers) {
  Bytes host(60);
  EXPECT_EQ((Creation{.flags = CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY}.code()), CL_INVALID_VALUE);
  EXPECT_EQ((Creation{.flags = cl_mem_flags{1} << 40}.code()), CL_INVALID_VALUE);
  EXPECT_EQ((Creation{.flags = CL_MEM_USE_HOST_PTR}.code()), CL_INVALID_HOST_PTR);
  EXPECT_EQ((Creation{.host = host.data()}.code()), CL_INVALID_HOST_PTR);
}

TEST(ImageCreation, RefusesWrongDescriptors) {
  cl_int code = 1;
  EXPECT_EQ(clCreateImage(context(), 0, &kRgba8, nullptr, nullptr, &code), nullptr);
  EXPECT_EQ(code, CL_INVALID_IMAGE_DESCRIPTOR);
  const OwnedMemory buffer = make_buffer(1000);
  const cl_image_desc valid = k3d.descriptor();
  for (const cl_image_desc& descriptor :
       {with(valid, &cl_image_desc::image_type, CL_MEM_OBJECT_BUFFER), with(valid, &cl_image_desc::num_mip_levels, 1),
        with(valid, &cl_image_desc::num_samples, 1), with(valid, &cl_image_desc::image_row_pitch, 20),
        with(valid, &cl_image_desc::image_slice_pitch, 60), over(buffer, k3d), over(nullptr, k1dBuffer),
        over(make_buffer(1000), k2d)}) {
    EXPECT_EQ(Creation{descriptor}.code(), CL_INVALID_IMAGE_DESCRIPTOR);
  }
  Bytes host(1000);
  for (const cl_image_desc& descriptor :
       {with(valid, &cl_image_desc::image_row_pitch, 16), with(valid, &cl_image_desc::image_row_pitch, 22),
        with(valid, &cl_image_desc::image_slice_pitch, 40), with(valid, &cl_image_desc::image_slice_pitch, 70)}) {
    EXPECT_EQ((Creation{descriptor, kRgba8, CL_MEM_USE_HOST_PTR, host.data()}.code()), CL_INVALID_IMAGE_DESCRIPTOR);
  }
}

TEST(ImageCreation, SizesRunFromOneToTheDevicesLimit) {
  struct Limit {
    Shape shape;
    size_t cl_image_desc::* field;
    cl_device_info name;
  };
  for (const auto& [shape, field, name] :
       std::vector<Limit>{{k1d, &cl_image_desc::image_width, CL_DEVICE_IMAGE2D_MAX_WIDTH},
                          {k1dArray, &cl_image_desc::image_array_size, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE},
                          {k2d, &cl_image_desc::image_height, CL_DEVICE_IMAGE2D_MAX_HEIGHT},
                          {k2dArray, &cl_image_desc::image_array_size, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE},
                          {k3d, &cl_image_desc::image_width, CL_DEVICE_IMAGE3D_MAX_WIDTH},
                          {k3d, &cl_image_desc::image_height, CL_DEVICE_IMAGE3D_MAX_HEIGHT},
                          {k3d, &cl_image_desc::image_depth, CL_DEVICE_IMAGE3D_MAX_DEPTH}}) {
    const size_t limit = device_limit(name);
    for (const size_t size : {size_t{0}, size_t{1}, limit, limit + 1, SIZE_MAX}) {
      EXPECT_EQ(Creation{with(shape.descriptor(), field, size)}.code(),
                size >= 1 && size <= limit ? CL_SUCCESS : CL_INVALID_IMAGE_SIZE)
          << shape.name << " " << size;
    }
  }
}

TEST(ImageCreation, RefusesSizesThatOverflowOrExceedAnAllocation) {
  Bytes host(1000);
  const cl_image_desc overflowing = with(k3d.descriptor(), &cl_image_desc::image_row_pitch, size_t{1} << 62);
  EXPECT_EQ((Creation{overflowing, kRgba8, CL_MEM_COPY_HOST_PTR, host.data()}.code()), CL_INVALID_IMAGE_DESCRIPTOR);
  Shape huge = k2dArray;
  huge.size = {device_limit(CL_DEVICE_IMAGE2D_MAX_WIDTH), device_limit(CL_DEVICE_IMAGE2D_MAX_HEIGHT),
               device_limit(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE)};
  EXPECT_EQ((Creation{huge.descriptor(), kRgbaFloat}.code()), CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

TEST(ImageViews, AnImageSharesASubBuffersBytesAndKeepsItAlive) {
  Bytes bytes(1024);
  bytes.resize(1024 + 192, 9);
  bytes[1024 + 64] = 42;
  OwnedMemory buffer = make_buffer(bytes.size(), CL_MEM_COPY_HOST_PTR, bytes.data());
  const cl_buffer_region region = {1024, 192};
  OwnedMemory part(clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr));
  const OwnedMemory image = make_image(kRedByte, over(part, k2d, 64));
  EXPECT_EQ(image_info<cl_mem>(image, CL_IMAGE_BUFFER), part.get());
  EXPECT_EQ(memory_info<cl_mem>(image, CL_MEM_ASSOCIATED_MEMOBJECT), part.get());
  EXPECT_EQ(memory_info<size_t>(image, CL_MEM_OFFSET), 0U);
  const std::uint8_t changed = 43;
  check(clEnqueueWriteBuffer(queue(), buffer, CL_TRUE, 1024 + 129, 1, &changed, 0, nullptr, nullptr));
  part.release();
  buffer.release();
  EXPECT_EQ(contents(image, k2d), (Bytes{9, 9, 9, 9, 9, 42, 9, 9, 9, 9, 9, 43, 9, 9, 9}));
}

TEST(ImageViews, A1DImageBufferMayStateItsRowPitch) {
  const OwnedMemory buffer = make_buffer(20);
  EXPECT_EQ(geometry(make_image(kRgba8, over(buffer, k1dBuffer, 20))), (Sizes{5, 0, 0, 0, 4, 20, 0, 20}));
}

TEST(ImageViews, FlagsAreInheritedAndCannotBeWidened) {
  const cl_mem_flags flags = CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_ALLOC_HOST_PTR;
  const OwnedMemory buffer = make_buffer(20, flags);
  const cl_image_desc descriptor = over(buffer, k1dBuffer);
  EXPECT_EQ(memory_info<cl_mem_flags>(make_image(kRgba8, descriptor), CL_MEM_FLAGS), flags);
  for (const cl_mem_flags wrong :
       {CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY, CL_MEM_HOST_WRITE_ONLY, CL_MEM_ALLOC_HOST_PTR}) {
    EXPECT_EQ((Creation{descriptor, kRgba8, wrong}.code()), CL_INVALID_VALUE);
  }
}

TEST(ImageViews, TheBufferMustBeLargeEnoughAndAligned) {
  EXPECT_EQ(Creation{over(make_buffer(19), k1dBuffer)}.code(), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(Creation{over(make_buffer(767), k2d, 256)}.code(), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(Creation{over(make_buffer(1000), k2d, 258)}.code(), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  Bytes host(1001);
  EXPECT_EQ(Creation{over(make_buffer(1000, CL_MEM_USE_HOST_PTR, &host[1]), k2d, 256)}.code(),
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
}

TEST(ImageViews, AnImageIsSeenInACompatibleOrder) {
  const OwnedMemory linear = make_image(kRgba8, k2d);
  const OwnedMemory srgb = make_image({CL_sRGBA, CL_UNORM_INT8}, over(linear, k2d));
  const Float4 color = {0.5, 0, 1, 0.5};
  check(clEnqueueFillImage(queue(), srgb, &color, kZero.data(), k2d.size.data(), 0, nullptr, nullptr));
  EXPECT_EQ(contents<std::uint32_t>(linear, k2d), std::vector<std::uint32_t>(15, 0x80ff00bc));
  EXPECT_EQ(memory_info<cl_mem>(srgb, CL_MEM_ASSOCIATED_MEMOBJECT), linear.get());
  EXPECT_EQ(image_info<cl_mem>(srgb, CL_IMAGE_BUFFER), nullptr);

  EXPECT_EQ((Creation{over(make_image({CL_R, CL_FLOAT}, k2d), k2d), {CL_DEPTH, CL_FLOAT}}.code()), CL_SUCCESS);
  EXPECT_EQ((Creation{over(linear, k2d), {CL_BGRA, CL_UNORM_INT8}}.code()), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ((Creation{over(linear, k2d), {CL_RGBA, CL_SNORM_INT8}}.code()), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(Creation{over(linear, row_of(5))}.code(), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(Creation{over(linear, k2d, 24)}.code(), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(Creation{over(linear, k1dBuffer)}.code(), CL_INVALID_IMAGE_DESCRIPTOR);
}

TEST(ImageInfo, RefusesBuffersUnknownNamesAndShortResults) {
  size_t value = 0;
  const OwnedMemory image = make_image(kRgba8, k2d);
  EXPECT_EQ(clGetImageInfo(make_buffer(4), CL_IMAGE_WIDTH, sizeof value, &value, nullptr), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clGetImageInfo(image, CL_MEM_SIZE, sizeof value, &value, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clGetImageInfo(image, CL_IMAGE_WIDTH, 4, &value, nullptr), CL_INVALID_VALUE);
}

TEST(SupportedImageFormats, AreCutToTheRoomGivenAndCheckTheirArguments) {
  std::array<cl_image_format, 2> formats{};
  cl_uint count = 0;
  check(clGetSupportedImageFormats(context(), 0, k2d.type, 1, formats.data(), &count));
  EXPECT_GT(count, 1U);
  EXPECT_NE(formats[0].image_channel_order, 0U);
  EXPECT_EQ(formats[1].image_channel_order, 0U);
  EXPECT_EQ(clGetSupportedImageFormats(context(), 0, k2d.type, 0, formats.data(), &count), CL_INVALID_VALUE);
  EXPECT_EQ(clGetSupportedImageFormats(context(), 0, CL_MEM_OBJECT_BUFFER, 0, nullptr, &count), CL_INVALID_VALUE);
  EXPECT_EQ(clGetSupportedImageFormats(context(), cl_mem_flags{1} << 40, k2d.type, 0, nullptr, &count),
            CL_INVALID_VALUE);
}

}  // namespace
}  // namespace refcl::test
