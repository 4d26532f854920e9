// Reading, writing, copying, filling and mapping images from the host.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <functional>

#include "tests/compiler/images/images.hpp"

namespace refcl::test {
namespace {

constexpr Size3 kOnePixel = {1, 1, 1};
constexpr Int4 kColor = {200, 0, 0, 0};

cl_int read(cl_mem image, const Size3& origin, const Size3& region, void* to, size_t row = 0, size_t slice = 0) {
  return clEnqueueReadImage(queue(), image, CL_TRUE, origin.data(), region.data(), row, slice, to, 0, nullptr, nullptr);
}

cl_int write(cl_mem image, const Size3& origin, const Size3& region, const void* from, size_t row = 0,
             size_t slice = 0) {
  return clEnqueueWriteImage(queue(), image, CL_TRUE, origin.data(), region.data(), row, slice, from, 0, nullptr,
                             nullptr);
}

cl_int fill(cl_mem image, const Size3& origin, const Size3& region, const void* color = &kColor) {
  return clEnqueueFillImage(queue(), image, color, origin.data(), region.data(), 0, nullptr, nullptr);
}

cl_int copy(cl_mem from, const Size3& from_origin, cl_mem to, const Size3& to_origin, const Size3& region) {
  return clEnqueueCopyImage(queue(), from, to, from_origin.data(), to_origin.data(), region.data(), 0, nullptr,
                            nullptr);
}

cl_int to_buffer(cl_mem image, const Size3& origin, const Size3& region, cl_mem buffer, size_t offset = 0) {
  return clEnqueueCopyImageToBuffer(queue(), image, buffer, origin.data(), region.data(), offset, 0, nullptr, nullptr);
}

cl_int from_buffer(cl_mem image, const Size3& origin, const Size3& region, cl_mem buffer, size_t offset = 0) {
  return clEnqueueCopyBufferToImage(queue(), buffer, image, offset, origin.data(), region.data(), 0, nullptr, nullptr);
}

class Mapping {
 public:
  Mapping(cl_mem image, const Size3& origin, const Size3& region, cl_map_flags flags) : image_(image) {
    pixels = static_cast<std::uint8_t*>(clEnqueueMapImage(queue(), image, CL_TRUE, flags, origin.data(), region.data(),
                                                          &row_pitch, &slice_pitch, 0, nullptr, nullptr, &code));
  }
  Mapping(const Mapping&) = delete;
  ~Mapping() {
    if (pixels == nullptr) return;
    EXPECT_EQ(clEnqueueUnmapMemObject(queue(), image_, pixels, 0, nullptr, nullptr), CL_SUCCESS);
    EXPECT_EQ(clFinish(queue()), CL_SUCCESS);
  }

  std::uint8_t* pixels = nullptr;
  size_t row_pitch = 1;
  size_t slice_pitch = 1;
  cl_int code = 1;

 private:
  cl_mem image_;
};

// Works on the part of an image that leaves out the first pixel of each dimension, and the last of each row.
class ImageTransfer : public testing::TestWithParam<Shape> {
 protected:
  ImageTransfer() {
    for (size_t axis = 0; axis < 3; ++axis) {
      origin_[axis] = shape_.size[axis] > 1 ? 1 : 0;
      region_[axis] = shape_.size[axis] - origin_[axis];
    }
    --region_[0];
  }

  // Visits the part's pixels with their offsets in memory of the given pitches.
  void visit(size_t row, size_t slice, const std::function<void(std::uint8_t&, size_t)>& visitor) {
    if (shape_.type == CL_MEM_OBJECT_IMAGE1D_ARRAY) row = slice;
    for (size_t z = 0; z < region_[2]; ++z) {
      for (size_t y = 0; y < region_[1]; ++y) {
        for (size_t x = 0; x < region_[0]; ++x) {
          visitor(pixels_[((origin_[2] + z) * shape_.size[1] + origin_[1] + y) * shape_.size[0] + origin_[0] + x],
                  z * slice + y * row + x);
        }
      }
    }
  }

  bool has_slices() const { return shape_.is_array() || shape_.dimensions == 3; }
  size_t tight_slice() const { return region_[0] * (shape_.dimensions > 1 ? region_[1] : 1); }

  const Shape shape_ = GetParam();
  Bytes pixels_ = counting_bytes(shape_.pixels());
  const OwnedMemory image_ = make_image(kRedByte, shape_, pixels_.data());
  Size3 origin_{};
  Size3 region_{};
};

TEST_P(ImageTransfer, ReadsFollowTheHostsPitches) {
  Bytes host(100);
  Bytes expected = host;
  check(read(image_, origin_, region_, host.data(), 7, has_slices() ? 23 : 0));
  visit(7, 23, [&](std::uint8_t& pixel, size_t offset) { expected[offset] = pixel; });
  EXPECT_EQ(host, expected);
}

TEST_P(ImageTransfer, WritesDeriveTheSlicePitchFromTheRowPitch) {
  const Bytes host = counting_bytes(100, 101);
  check(write(image_, origin_, region_, host.data(), 7));
  visit(7, shape_.dimensions > 1 ? 7 * region_[1] : 7, [&](std::uint8_t& pixel, size_t at) { pixel = host[at]; });
  EXPECT_EQ(contents(image_, shape_), pixels_);
}

TEST_P(ImageTransfer, FillsTouchOnlyTheRegion) {
  check(fill(image_, origin_, region_));
  visit(0, 0, [](std::uint8_t& pixel, size_t) { pixel = 200; });
  EXPECT_EQ(contents(image_, shape_), pixels_);
}

TEST_P(ImageTransfer, BuffersHoldTheRegionTightly) {
  Bytes bytes = counting_bytes(100, 101);
  const Bytes original = bytes;
  const OwnedMemory source = make_buffer(bytes.size(), CL_MEM_COPY_HOST_PTR, bytes.data());
  const OwnedMemory destination = make_buffer(bytes.size(), CL_MEM_COPY_HOST_PTR, bytes.data());
  check(to_buffer(image_, origin_, region_, destination, 3));
  check(from_buffer(image_, origin_, region_, source, 5));
  check(clEnqueueReadBuffer(queue(), destination, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr));
  Bytes expected = original;
  visit(region_[0], tight_slice(),
        [&](std::uint8_t& pixel, size_t offset) { expected[3 + offset] = std::exchange(pixel, original[5 + offset]); });
  EXPECT_EQ(bytes, expected);
  EXPECT_EQ(contents(image_, shape_), pixels_);
}

TEST_P(ImageTransfer, CopiesGoToAnotherTypeAndBack) {
  const OwnedMemory volume = make_image(kRedByte, k3d);
  const OwnedMemory second = make_image(kRedByte, shape_);
  check(copy(image_, origin_, volume, {2, 0, 1}, region_));
  check(copy(volume, {2, 0, 1}, second, origin_, region_));
  Bytes expected(pixels_.size());
  visit(0, 0, [&](std::uint8_t& pixel, size_t) { expected[&pixel - pixels_.data()] = pixel; });
  EXPECT_EQ(contents(second, shape_), expected);
}

TEST_P(ImageTransfer, MappingsShowAndChangeTheRegion) {
  {
    const Mapping mapping(image_, origin_, region_, CL_MAP_READ | CL_MAP_WRITE);
    ASSERT_EQ(mapping.code, CL_SUCCESS);
    EXPECT_EQ(mapping.slice_pitch != 0, has_slices());
    EXPECT_EQ(memory_info<cl_uint>(image_, CL_MEM_MAP_COUNT), 1U);
    visit(mapping.row_pitch, mapping.slice_pitch, [&](std::uint8_t& pixel, size_t offset) {
      EXPECT_EQ(mapping.pixels[offset], pixel);
      mapping.pixels[offset] = pixel += 100;
    });
  }
  EXPECT_EQ(contents(image_, shape_), pixels_);
}

TEST_P(ImageTransfer, EveryCommandRefusesARegionThatIsEmptyOrOutside) {
  Bytes host(1000);
  const OwnedMemory buffer = make_buffer(1000);
  const OwnedMemory other = make_image(kRedByte, k3d);
  for (size_t axis = 0; axis < 3; ++axis) {
    const size_t size = shape_.size[axis];
    for (const auto& [start, length] :
         std::vector<std::pair<size_t, size_t>>{{0, 0}, {size, 1}, {0, size + 1}, {SIZE_MAX, 2}, {1, SIZE_MAX}}) {
      Size3 origin = kZero;
      Size3 region = kOnePixel;
      origin[axis] = start;
      region[axis] = length;
      const std::vector<cl_int> codes = {read(image_, origin, region, host.data()),
                                         write(image_, origin, region, host.data()),
                                         fill(image_, origin, region),
                                         copy(image_, origin, other, kZero, region),
                                         copy(other, kZero, image_, origin, region),
                                         to_buffer(image_, origin, region, buffer),
                                         from_buffer(image_, origin, region, buffer),
                                         Mapping(image_, origin, region, CL_MAP_READ).code};
      EXPECT_EQ(codes, std::vector<cl_int>(8, CL_INVALID_VALUE)) << axis << ": " << start << " + " << length;
    }
  }
  EXPECT_EQ(contents(image_, shape_), pixels_);
}

TEST_P(ImageTransfer, HostPitchesMustHoldTheRegion) {
  Bytes host(1000);
  EXPECT_EQ(read(image_, origin_, region_, host.data(), region_[0] - 1), CL_INVALID_VALUE);
  EXPECT_EQ(read(image_, origin_, region_, host.data(), 0, tight_slice() - 1), CL_INVALID_VALUE);
  EXPECT_EQ(read(image_, origin_, region_, host.data(), 0, tight_slice()),
            has_slices() ? CL_SUCCESS : CL_INVALID_VALUE);
  if (region_[1] > 1) {
    EXPECT_EQ(read(image_, origin_, region_, host.data(), SIZE_MAX - 1), CL_INVALID_VALUE);
  }
}

INSTANTIATE_TEST_SUITE_P(, ImageTransfer, testing::ValuesIn(kShapes), testing::PrintToStringParamName());

TEST(ImageCommands, RefuseNullPointersAndWrongKindsOfObject) {
  const OwnedMemory image = make_image(kRedByte, k3d);
  const OwnedMemory buffer = make_buffer(100);
  size_t value = 0;
  EXPECT_EQ(read(image, kZero, kOnePixel, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(write(image, kZero, kOnePixel, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(fill(image, kZero, kOnePixel, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueFillImage(queue(), image, &kColor, nullptr, kOnePixel.data(), 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueFillImage(queue(), image, &kColor, kZero.data(), nullptr, 0, nullptr, nullptr), CL_INVALID_VALUE);
  for (const auto& [row, slice] : {std::pair<size_t*, size_t*>{&value, nullptr}, {nullptr, &value}}) {
    cl_int code = 1;
    clEnqueueMapImage(queue(), image, CL_TRUE, CL_MAP_READ, kZero.data(), kOnePixel.data(), row, slice, 0, nullptr,
                      nullptr, &code);
    EXPECT_EQ(code, CL_INVALID_VALUE);
  }
  EXPECT_EQ(Mapping(image, kZero, kOnePixel, CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION).code, CL_INVALID_VALUE);
  EXPECT_EQ(read(buffer, kZero, kOnePixel, &value), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(to_buffer(image, kZero, kOnePixel, image), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clEnqueueReadBuffer(queue(), image, CL_TRUE, 0, 1, &value, 0, nullptr, nullptr), CL_INVALID_MEM_OBJECT);
}

TEST(ImageCommands, RefuseAnImageOfAnotherContext) {
  cl_device_id only = device();
  const Owned<cl_context, clReleaseContext> other(clCreateContext(nullptr, 1, &only, nullptr, nullptr, nullptr));
  const OwnedMemory image(clCreateImage2D(other, 0, &kRedByte, 1, 1, 0, nullptr, nullptr));
  EXPECT_EQ(fill(image, kZero, kOnePixel), CL_INVALID_CONTEXT);
  EXPECT_EQ(copy(make_image(kRedByte, k2d), kZero, image, kZero, kOnePixel), CL_INVALID_CONTEXT);
}

TEST(ImageCommands, HostAccessFlagsLimitTransfersAndMappingsOnly) {
  std::uint8_t value = 0;
  const OwnedMemory readable = make_image(kRedByte, k2d.descriptor(), CL_MEM_HOST_READ_ONLY);
  const OwnedMemory writable = make_image(kRedByte, k2d.descriptor(), CL_MEM_HOST_WRITE_ONLY);
  EXPECT_EQ(write(readable, kZero, kOnePixel, &value), CL_INVALID_OPERATION);
  EXPECT_EQ(read(writable, kZero, kOnePixel, &value), CL_INVALID_OPERATION);
  EXPECT_EQ(Mapping(readable, kZero, kOnePixel, CL_MAP_WRITE).code, CL_INVALID_OPERATION);
  EXPECT_EQ(Mapping(writable, kZero, kOnePixel, CL_MAP_READ).code, CL_INVALID_OPERATION);
  check(fill(writable, kZero, kOnePixel));
  check(copy(writable, kZero, readable, kZero, kOnePixel));
  check(read(readable, kZero, kOnePixel, &value));
  EXPECT_EQ(value, 200);
}

TEST(ImageCopies, NeedOneFormatAndDistinctPixels) {
  const OwnedMemory image = make_image(kRedByte, k2d, counting_bytes(15).data());
  EXPECT_EQ(copy(image, kZero, make_image({CL_R, CL_UNORM_INT8}, k2d), kZero, kOnePixel), CL_IMAGE_FORMAT_MISMATCH);
  EXPECT_EQ(copy(image, kZero, image, {1, 1, 0}, {2, 2, 1}), CL_MEM_COPY_OVERLAP);
  check(copy(image, kZero, image, {2, 1, 0}, {2, 2, 1}));
  EXPECT_EQ(contents(image, k2d), (Bytes{1, 2, 3, 4, 5, 6, 7, 1, 2, 10, 11, 12, 6, 7, 15}));
}

TEST(ImageCopies, NeedABufferThatHoldsTheRegionAndIsNotTheImagesOwn) {
  const OwnedMemory image = make_image(kRedByte, k1dBuffer);
  for (const auto command : {to_buffer, from_buffer}) {
    EXPECT_EQ(command(image, kZero, k1d.size, make_buffer(6), 1), CL_SUCCESS);
    EXPECT_EQ(command(image, kZero, k1d.size, make_buffer(6), 2), CL_INVALID_VALUE);
    EXPECT_EQ(command(image, kZero, k1d.size, make_buffer(6), SIZE_MAX), CL_INVALID_VALUE);
    EXPECT_EQ(command(image, kZero, kOnePixel, image_info<cl_mem>(image, CL_IMAGE_BUFFER), 8), CL_INVALID_MEM_OBJECT);
  }
}

TEST(ImageMappings, PointIntoHostMemoryAndMayLieSideBySide) {
  Bytes host(15);
  const OwnedMemory image = make_image(kRedByte, k2d.descriptor(), CL_MEM_USE_HOST_PTR, host.data());
  const Mapping left(image, kZero, {2, 3, 1}, CL_MAP_WRITE);
  const Mapping right(image, {2, 1, 0}, {3, 2, 1}, CL_MAP_WRITE);
  EXPECT_EQ(left.pixels, host.data());
  EXPECT_EQ(right.pixels, &host[7]);
  EXPECT_EQ(Mapping(image, {1, 2, 0}, kOnePixel, CL_MAP_WRITE).code, CL_INVALID_OPERATION);
}

TEST(ImageCommands, AFillTakesItsColourAtOnceAndKeepsItsImageAlive) {
  Bytes host(15);
  const OwnedEvent gate(clCreateUserEvent(context(), nullptr));
  cl_event wait = gate;
  cl_event filled = nullptr;
  Int4 color = kColor;
  check(clEnqueueFillImage(queue(), make_image(kRedByte, k2d.descriptor(), CL_MEM_USE_HOST_PTR, host.data()), &color,
                           kZero.data(), k2d.size.data(), 1, &wait, &filled));
  const OwnedEvent owned(filled);
  color = {};
  EXPECT_EQ(host, Bytes(15, 0));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clWaitForEvents(1, &filled));
  EXPECT_EQ(host, Bytes(15, 200));
  cl_command_type type = 0;
  check(clGetEventInfo(filled, CL_EVENT_COMMAND_TYPE, sizeof type, &type, nullptr));
  EXPECT_EQ(type, CL_COMMAND_FILL_IMAGE);
}

}  // namespace
}  // namespace refcl::test
