// Addressing and filter modes. Coordinates and pixels are short binary fractions, so every result is exact.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <random>

#include "tests/compiler/images/images.hpp"

namespace refcl::test {
namespace {

constexpr const char* kSource = R"(
  #define SAMPLE(T)                                                                                       \
    kernel void sample_##T(read_only IMAGE image, sampler_t sampler, global T##4* at, global float* out) { \
      size_t i = get_global_id(0);                                                                        \
      out[i] = ((float4)read_imagef(image, sampler, COORD(at[i]))).x;                                     \
    }
  SAMPLE(float)
  SAMPLE(int))";

struct Mode {
  cl_bool normalized;
  cl_addressing_mode addressing;
  cl_filter_mode filter;
};

std::vector<Mode> all_modes() {
  std::vector<Mode> modes;
  for (const cl_filter_mode filter : {CL_FILTER_NEAREST, CL_FILTER_LINEAR}) {
    for (const cl_addressing_mode addressing : {CL_ADDRESS_NONE, CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP}) {
      modes.push_back({CL_FALSE, addressing, filter});
      modes.push_back({CL_TRUE, addressing, filter});
    }
    modes.push_back({CL_TRUE, CL_ADDRESS_REPEAT, filter});
    modes.push_back({CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT, filter});
  }
  return modes;
}

// Where pixel `i` of the endless tiling comes from.
int source_of(int i, int size, cl_addressing_mode addressing) {
  const int phase = (i % (2 * size) + 2 * size) % (2 * size);
  switch (addressing) {
    case CL_ADDRESS_CLAMP_TO_EDGE: return std::clamp(i, 0, size - 1);
    case CL_ADDRESS_REPEAT: return phase % size;
    case CL_ADDRESS_MIRRORED_REPEAT: return phase < size ? phase : 2 * size - 1 - phase;
    default: return i;
  }
}

struct Tap {
  int index;
  double weight;
};

std::vector<Tap> taps(const Shape& shape, const Mode& mode, int axis, double coordinate) {
  const int size = static_cast<int>(shape.size.at(axis));
  if (axis >= shape.dimensions) return {{std::clamp(static_cast<int>(std::lrint(coordinate)), 0, size - 1), 1}};
  const double u = mode.normalized == CL_TRUE ? coordinate * size : coordinate;
  if (mode.filter == CL_FILTER_NEAREST) return {{source_of(static_cast<int>(std::floor(u)), size, mode.addressing), 1}};
  const int left = static_cast<int>(std::floor(u - 0.5));
  return {{source_of(left, size, mode.addressing), left + 1.5 - u},
          {source_of(left + 1, size, mode.addressing), u - 0.5 - left}};
}

class ImageSampling : public testing::TestWithParam<Shape> {
 protected:
  ImageSampling() : program_(kSource, shape_.build_options()) {
    for (size_t i = 0; i < shape_.pixels(); ++i) pixels_.push_back(static_cast<float>(i * i % 61 + 1));
    const bool is_depth = std::string_view(shape_.name).ends_with("depth");
    const cl_image_format format = {static_cast<cl_channel_order>(is_depth ? CL_DEPTH : CL_R), CL_FLOAT};
    image_ = make_image(format, shape_, pixels_.data());
  }

  template <class Coordinate>
  std::vector<float> sample(const Mode& mode, const std::vector<Coordinate>& at) const {
    const OwnedSampler sampler = make_sampler(mode.normalized, mode.addressing, mode.filter);
    std::vector<float> out(at.size());
    program_.run(std::is_same_v<Coordinate, Int4> ? "sample_int" : "sample_float", {{at.size()}}, image_.get(),
                 sampler.get(), at, out);
    return out;
  }

  template <class Coordinate>
  void expect_samples(const Mode& mode, const std::vector<Coordinate>& at) const {
    const std::vector<float> out = sample(mode, at);
    for (size_t i = 0; i < at.size(); ++i) {
      double sum = 0;
      for (const Tap& z : taps(shape_, mode, 2, at[i][2])) {
        for (const Tap& y : taps(shape_, mode, 1, at[i][1])) {
          for (const Tap& x : taps(shape_, mode, 0, at[i][0])) {
            sum += x.weight * y.weight * z.weight * pixel(x.index, y.index, z.index);
          }
        }
      }
      ASSERT_EQ(out[i], sum) << fmt::format("at ({}, {}, {}); normalized {}, addressing {:#x}, filter {:#x}", at[i][0],
                                            at[i][1], at[i][2], mode.normalized, mode.addressing, mode.filter);
    }
  }

  float pixel(size_t x, size_t y, size_t z) const {
    const auto [width, height, depth] = shape_.size;
    return x < width && y < height && z < depth ? pixels_[(z * height + y) * width + x] : 0;
  }

  const Shape shape_ = GetParam();
  const Program program_;
  std::vector<float> pixels_;
  OwnedMemory image_;
};

TEST_P(ImageSampling, FloatCoordinatesFollowEveryMode) {
  std::mt19937 random(shape_.type);
  for (const Mode& mode : all_modes()) {
    std::vector<Float4> at(400);
    for (Float4& coordinate : at) {
      for (int axis = 0; axis < 4; ++axis) {
        const bool is_normalized = mode.normalized == CL_TRUE && axis < shape_.dimensions;
        const bool tiles = mode.addressing == CL_ADDRESS_REPEAT || mode.addressing == CL_ADDRESS_MIRRORED_REPEAT;
        const auto step = static_cast<float>(random() % 32) - 6;
        // Tilings skip the edges of pixels, where a mirror image has the other neighbour.
        const float normalized = tiles ? (2 * step - 19) * 3 / 32 : step / 16;
        coordinate.at(axis) = is_normalized ? normalized : step / 4;
      }
    }
    expect_samples(mode, at);
  }
}

TEST_P(ImageSampling, IntegerCoordinatesAreClampedOrGiveTheBorder) {
  std::vector<Int4> at;
  const std::array values = {INT_MIN, -1, 0, 1, 2, 3, 4, 5, INT_MAX};
  for (const int x : values) {
    for (const int y : values) {
      for (const int z : values) at.push_back({x, y, z, -7});
    }
  }
  for (const cl_addressing_mode addressing : {CL_ADDRESS_NONE, CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP}) {
    expect_samples({CL_FALSE, addressing, CL_FILTER_NEAREST}, at);
  }
}

TEST_P(ImageSampling, WildCoordinatesGiveAPixelOrTheBorder) {
  std::vector<Float4> at;
  const std::array values = {NAN, INFINITY, -INFINITY, 3e38F, -3e38F, 0x1p31F, -0x1p31F, 0x1p32F, -1e-30F, 0.5F};
  for (const float x : values) {
    for (const float y : values) {
      for (const float z : values) at.push_back({x, y, z, x});
    }
  }
  const float highest = std::ranges::max(pixels_);
  for (const Mode& mode : all_modes()) {
    const float lowest = mode.addressing == CL_ADDRESS_CLAMP_TO_EDGE ? 1 : 0;
    for (const float value : sample(mode, at)) ASSERT_TRUE(value >= lowest && value <= highest) << value;
  }
}

INSTANTIATE_TEST_SUITE_P(, ImageSampling, testing::Values(k1d, k1dArray, k2d, k2dArray, k3d, k2dDepth, k2dArrayDepth),
                         testing::PrintToStringParamName());

TEST(ImageSamplers, MayBeDeclaredInTheProgramAndPassedToFunctions) {
  const Program program(R"(
    constant sampler_t repeating = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
    float at(read_only image2d_t image, sampler_t sampler, float x) {
      return read_imagef(image, sampler, (float2)(x, 0.5f)).x;
    }
    kernel void k(read_only image2d_t image, global float* out) {
      const sampler_t mirrored = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST;
      out[0] = at(image, repeating, 1.125f);
      out[1] = at(image, mirrored, 1.125f);
      out[2] = at(image, repeating, -1e-30f);  // the fraction rounds up to 1
      out[3] = at(image, mirrored, 1.0f);
      out[4] = read_imagef(image, CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR, (float2)(1.75f, 0.5f)).x;
    })");
  const std::array<float, 4> pixels = {1, 2, 4, 8};
  const OwnedMemory image = make_image({CL_R, CL_FLOAT}, row_of(4), pixels.data());
  std::vector<float> out(5);
  program.run("k", {{1}}, image.get(), out);
  EXPECT_EQ(out, (std::vector<float>{1, 8, 1, 8, 2.5}));
}

TEST(ImageSamplers, FilterLinearValuesAndTheBordersAlpha) {
  const Program program(R"(
    kernel void k(read_only image2d_t image, global float4* out) {
      const sampler_t sampler = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
      *out = read_imagef(image, sampler, (float2)(0.0f, 0.5f));
    })");
  const Bytes pixel = {255, 0, 188, 255};
  std::vector<Float4> out(1);
  program.run("k", {{1}}, make_image({CL_sRGBA, CL_UNORM_INT8}, row_of(1), pixel.data()).get(), out);
  EXPECT_FLOAT_EQ(out[0][2], 0.50288646F / 2);
  EXPECT_EQ(out[0][3], 0.5F);
  program.run("k", {{1}}, make_image({CL_RG, CL_UNORM_INT8}, row_of(1), pixel.data()).get(), out);
  EXPECT_EQ(out[0], (Float4{0.5, 0, 0, 1}));
}

}  // namespace
}  // namespace refcl::test
