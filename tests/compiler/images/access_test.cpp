// Kernels read without a sampler, write, and query images of every type.
#include <gtest/gtest.h>

#include <climits>

#include "tests/compiler/images/images.hpp"

namespace refcl::test {
namespace {

constexpr const char* kSource = R"(
  #define HERE (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0)
  kernel void add_100(read_only IMAGE from, write_only IMAGE to) {
    write_imageui(to, COORD(HERE), read_imageui(from, COORD(HERE)) + 100);
  }
  kernel void twice_plus_1(read_write IMAGE image) {
    write_imageui(image, COORD(HERE), 2 * read_imageui(image, COORD(HERE)));
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
    write_imageui(image, COORD(HERE), read_imageui(image, COORD(HERE)) + 1);
  }
  kernel void exchange(read_write IMAGE image, global int4* at, global uint* out) {
    size_t i = get_global_id(0);
    out[i] = read_imageui(image, COORD(at[i])).x;
    write_imageui(image, COORD(at[i]), 255);
  }
  kernel void describe(write_only IMAGE image, global int* out) {
    out[0] = get_image_channel_order(image);
    out[1] = get_image_channel_data_type(image);
    out[2] = get_image_width(image);
  })";

Range everywhere(const Shape& shape) { return {{shape.size.begin(), shape.size.end()}}; }

class ImageAccess : public testing::TestWithParam<Shape> {
 protected:
  const Shape shape_ = GetParam();
  const Program program_{kSource, shape_.build_options()};
  const Bytes pixels_ = counting_bytes(shape_.pixels());
  const OwnedMemory image_ = make_image(kRedByte, shape_, pixels_.data());
};

TEST_P(ImageAccess, CopiesEveryPixel) {
  const OwnedMemory to = make_image(kRedByte, shape_);
  program_.run("add_100", everywhere(shape_), image_.get(), to.get());
  EXPECT_EQ(contents(to, shape_), counting_bytes(shape_.pixels(), 101));
}

TEST_P(ImageAccess, AWorkItemReadsWhatItWrote) {
  program_.run("twice_plus_1", everywhere(shape_), image_.get());
  Bytes expected = pixels_;
  for (std::uint8_t& pixel : expected) pixel = 2 * pixel + 1;
  EXPECT_EQ(contents(image_, shape_), expected);
}

TEST_P(ImageAccess, OutsideTheImageReadsAreZeroAndWritesAreDropped) {
  std::vector<Int4> at;
  for (int axis = 0; axis < shape_.dimensions + (shape_.is_array() ? 1 : 0); ++axis) {
    for (const int outside : {-1, static_cast<int>(shape_.size.at(axis)), INT_MIN, INT_MAX}) {
      at.emplace_back().at(axis) = outside;
    }
  }
  // The image lies in the middle of the array, so that a near miss shows.
  Bytes storage(3 * shape_.pixels(), 7);
  std::uint8_t* middle = &storage[shape_.pixels()];
  cl_image_desc descriptor = shape_.descriptor();
  const OwnedMemory buffer = make_buffer(shape_.pixels(), CL_MEM_USE_HOST_PTR, middle);
  if (shape_.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) descriptor.mem_object = buffer;
  const OwnedMemory image = descriptor.mem_object != nullptr
                                ? make_image(kRedByte, descriptor)
                                : make_image(kRedByte, descriptor, CL_MEM_USE_HOST_PTR, middle);

  std::vector<cl_uint> out(at.size(), 1);
  program_.run("exchange", {{at.size()}}, image.get(), at, out);
  EXPECT_EQ(out, std::vector<cl_uint>(at.size(), 0));
  EXPECT_EQ(storage, Bytes(storage.size(), 7));
}

TEST_P(ImageAccess, QueriesGiveTheFormatAndWidth) {
  std::vector<int> out(3);
  program_.run("describe", {{1}}, image_.get(), out);
  EXPECT_EQ(out, (std::vector<int>{CL_R, CL_UNSIGNED_INT8, 5}));
}

INSTANTIATE_TEST_SUITE_P(, ImageAccess, testing::ValuesIn(kShapes), testing::PrintToStringParamName());

TEST(ImageQueries, GiveTheOtherDimensions) {
  const Program program(R"(
    kernel void k(image1d_array_t rows, read_write image2d_t plane, write_only image2d_array_t planes, image3d_t volume,
                  global int4* out) {
      out[0] = (int4)(get_image_array_size(rows), get_image_height(plane), get_image_dim(plane));
      out[1] = (int4)(get_image_array_size(planes), get_image_height(planes), get_image_dim(planes));
      out[2] = (int4)(get_image_depth(volume), get_image_height(volume), 0, 0);
      out[3] = get_image_dim(volume);
    })");
  std::vector<Int4> out(4);
  program.run("k", {{1}}, make_image(kRgba8, k1dArray).get(), make_image(kRgba8, k2d).get(),
              make_image(kRgba8, k2dArray).get(), make_image(kRgba8, k3d).get(), out);
  EXPECT_EQ(out, (std::vector<Int4>{{3, 3, 5, 3}, {4, 3, 5, 3}, {4, 3, 0, 0}, {5, 3, 4, 0}}));
}

TEST(DepthImages, AreReadWrittenAndFilledWithScalars) {
  for (const Shape& shape : {k2dDepth, k2dArrayDepth}) {
    const Program program(R"(
      kernel void k(read_only IMAGE from, write_only IMAGE to) {
        int4 here = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
        write_imagef(to, COORD(here), here.x * read_imagef(from, COORD(here)));
      })",
                          shape.build_options());
    const OwnedMemory from = make_image({CL_DEPTH, CL_FLOAT}, shape);
    const OwnedMemory to = make_image({CL_DEPTH, CL_UNORM_INT16}, shape);
    const std::vector<float> depth = {0.375};
    check(clEnqueueFillImage(queue(), from, depth.data(), kZero.data(), shape.size.data(), 0, nullptr, nullptr));
    program.run("k", everywhere(shape), from.get(), to.get());
    std::vector<std::uint16_t> expected;
    while (expected.size() < shape.pixels()) expected.insert(expected.end(), {0, 24576, 49151, 65535, 65535});
    EXPECT_EQ(contents<std::uint16_t>(to, shape), expected);
  }
}

TEST(ImagePitches, KernelsFollowThemInStorageAlignedForOneChannel) {
  const Program program(R"(
    kernel void k(read_write image3d_t image) {
      int4 here = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
      write_imagef(image, here, read_imagef(image, here) + convert_float4(here));
    })");
  cl_image_desc descriptor = k3d.descriptor();
  descriptor.image_row_pitch = 7 * sizeof(Float4);
  descriptor.image_slice_pitch = 5 * descriptor.image_row_pitch;
  std::vector<float> storage(1 + descriptor.image_slice_pitch / sizeof(float) * 4, 0.5);
  std::vector<float> expected = storage;
  for (size_t i = 0; i < k3d.pixels(); ++i) {
    const Size3 at = {i % 5, i / 5 % 3, i / 15};
    for (size_t c = 0; c < 3; ++c) expected[1 + 4 * (at[0] + 7 * at[1] + 35 * at[2]) + c] += static_cast<float>(at[c]);
  }
  program.run("k", everywhere(k3d), make_image(kRgbaFloat, descriptor, CL_MEM_USE_HOST_PTR, &storage[1]).get());
  EXPECT_EQ(storage, expected);
}

}  // namespace
}  // namespace refcl::test
