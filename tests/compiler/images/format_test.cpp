// Every supported format converts as the specification says: in reads, in writes and in fills.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <random>

#include "tests/compiler/images/pixel_model.hpp"

namespace refcl::test {
namespace {

using Kind = PixelModel::Kind;

// Colours travel as their bits. A read starts one pixel to the left of the image.
const Program& program() {
  static const Program instance(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    constant sampler_t bordered = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    #define KERNELS(SUFFIX, T, WIDE)                                                       \
      kernel void read_##SUFFIX(read_only image2d_t image, global WIDE* out) {             \
        int x = get_global_id(0);                                                          \
        out[x] = convert_##WIDE(read_image##SUFFIX(image, bordered, (int2)(x - 1, 0)));    \
      }                                                                                    \
      kernel void write_##SUFFIX(write_only image2d_t image, global const WIDE* in) {      \
        int x = get_global_id(0);                                                          \
        write_image##SUFFIX(image, (int2)(x, 0), convert_##T(in[x]));                      \
      }
    KERNELS(f, float4, float4)
    KERNELS(h, half4, float4)
    KERNELS(i, int4, int4)
    KERNELS(ui, uint4, uint4))");
  return instance;
}

std::string suffix(const PixelModel& model) {
  if (!model.is_integer()) return "f";
  return model.kind() == Kind::kSigned ? "i" : "ui";
}

Int4 to_bits(const PixelModel& model, const Color& color) {
  Int4 bits{};
  for (size_t c = 0; c < 4; ++c) {
    bits[c] = model.is_integer() ? static_cast<std::int32_t>(static_cast<std::int64_t>(color[c]))
                                 : std::bit_cast<std::int32_t>(static_cast<float>(color[c]));
  }
  return bits;
}

std::vector<Int4> to_bits(const PixelModel& model, const std::vector<Color>& colors) {
  std::vector<Int4> bits(colors.size());
  std::ranges::transform(colors, bits.begin(), [&](const Color& color) { return to_bits(model, color); });
  return bits;
}

Int4 with_one_nan(const PixelModel& model, Int4 bits) {
  for (std::int32_t& component : bits) {
    if (!model.is_integer() && std::isnan(std::bit_cast<float>(component))) component = -1;
  }
  return bits;
}

// Every value of a byte in every position, then random ones.
Bytes sample_pixels(const PixelModel& model) {
  Bytes bytes(400 * model.size());
  std::mt19937 random(bytes.size());
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = i / model.size() < 256 ? i / model.size() : random();
  return bytes;
}

// Each value comes in each component.
std::vector<Color> sample_colors(const PixelModel& model) {
  std::vector<double> values;
  if (model.kind() == Kind::kSigned) {
    values = {0, 1, -1, 127, 128, -128, -129, 32767, 32768, -32768, -32769, 2147483647, -2147483648.0};
  } else if (model.kind() == Kind::kUnsigned) {
    values = {0, 1, 127, 128, 255, 256, 65535, 65536, 2147483648.0, 4294967295.0};
  } else {
    values = {0, -0.0, 1, -1, 0.5, 2, -2, 1e30, 65519, 65520, 1e-7, 1e-40, 1 + 0x1p-11, HUGE_VAL, -HUGE_VAL, NAN};
    for (int i = -20; i < 40; ++i) values.push_back(static_cast<float>(i * std::abs(i) / 1397.0));
  }
  std::vector<Color> colors(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    for (size_t c = 0; c < 4; ++c) colors[i][c] = values[(i + c) % values.size()];
  }
  return colors;
}

template <class Test>
void for_each_format(cl_mem_flags flags, Test test) {
  const std::vector<cl_image_format> formats = supported_formats(flags, CL_MEM_OBJECT_IMAGE2D);
  ASSERT_FALSE(formats.empty());
  for (const cl_image_format& format : formats) {
    if (format.image_channel_order == CL_DEPTH) continue;  // has types of its own in kernels
    SCOPED_TRACE(fmt::format("order {:#x}, type {:#x}", format.image_channel_order, format.image_channel_data_type));
    test(format, PixelModel(format));
  }
}

void expect_reads(const cl_image_format& format, const PixelModel& model, const std::string& function,
                  const Bytes& pixels) {
  const size_t width = pixels.size() / model.size();
  const OwnedMemory image = make_image(format, row_of(width), pixels.data());
  std::vector<Int4> out(width + 1);
  program().run("read_" + function, {{out.size()}}, image.get(), out);
  for (size_t x = 0; x < out.size(); ++x) {
    Color expected = x == 0 ? model.border() : model.read(&pixels[(x - 1) * model.size()]);
    if (function == "h") {
      for (double& component : expected) component = round_to_half(static_cast<float>(component));
    }
    ASSERT_EQ(with_one_nan(model, out[x]), with_one_nan(model, to_bits(model, expected))) << "work-item " << x;
  }
}

void expect_writes(const cl_image_format& format, const PixelModel& model, const std::string& function,
                   const std::vector<Color>& colors) {
  const Shape shape = row_of(colors.size());
  const OwnedMemory image = make_image(format, shape);
  program().run("write_" + function, {{colors.size()}}, image.get(), to_bits(model, colors));
  EXPECT_EQ(contents(image, shape), model.write(colors));
}

Bytes fill_each_pixel(const cl_image_format& format, const std::vector<Int4>& colors) {
  const Shape shape = row_of(colors.size());
  const OwnedMemory image = make_image(format, shape);
  for (size_t x = 0; x < colors.size(); ++x) {
    const Size3 origin = {x, 0, 0};
    const Size3 region = {1, 1, 1};
    check(clEnqueueFillImage(queue(), image, &colors[x], origin.data(), region.data(), 0, nullptr, nullptr));
  }
  return contents(image, shape);
}

TEST(ImageFormats, ReadsConvertAndGiveTheBorderColour) {
  for_each_format(CL_MEM_READ_ONLY, [](auto& format, const auto& model) {
    expect_reads(format, model, suffix(model), sample_pixels(model));
  });
}

TEST(ImageFormats, EveryValueOfAWideNormalizedChannelIsCorrectlyRounded) {
  constexpr std::uint32_t kWidth = 4096;
  for (const cl_image_format format : {cl_image_format{CL_R, CL_UNORM_INT16},
                                       {CL_R, CL_SNORM_INT16},
                                       {CL_RGB, CL_UNORM_SHORT_565},
                                       {CL_RGB, CL_UNORM_INT_101010}}) {
    const PixelModel model(format);
    for (std::uint32_t first = 0; first <= UINT16_MAX; first += kWidth) {
      Bytes pixels;
      for (std::uint32_t value = first; value < first + kWidth; ++value) {
        for (size_t byte = 0; byte < model.size(); ++byte) pixels.push_back(value >> (8 * byte));
      }
      expect_reads(format, model, "f", pixels);
    }
  }
}

TEST(ImageFormats, HalfReadsRound) {
  for_each_format(CL_MEM_READ_ONLY, [](auto& format, const auto& model) {
    if (!model.is_integer()) expect_reads(format, model, "h", sample_pixels(model));
  });
}

TEST(ImageFormats, WritesRoundAndSaturate) {
  for_each_format(CL_MEM_WRITE_ONLY, [](auto& format, const auto& model) {
    expect_writes(format, model, suffix(model), sample_colors(model));
  });
}

TEST(ImageFormats, HalfWritesRoundAndSaturate) {
  for_each_format(CL_MEM_WRITE_ONLY, [](auto& format, const auto& model) {
    if (model.is_integer()) return;
    std::vector<Color> colors = sample_colors(model);
    for (Color& color : colors) std::ranges::transform(color, color.begin(), round_to_half);
    expect_writes(format, model, "h", colors);
  });
}

TEST(ImageFormats, FillsConvertAsWritesDoInAnyRoundingMode) {
  for_each_format(CL_MEM_READ_ONLY, [](auto& format, const auto& model) {
    const std::vector<Color> colors = sample_colors(model);
    const std::vector<Int4> bits = to_bits(model, colors);
    const Bytes expected = model.write(colors);
    for (const int mode : {FE_UPWARD, FE_TOWARDZERO, FE_TONEAREST}) {
      std::fesetround(mode);
      EXPECT_EQ(fill_each_pixel(format, bits), expected);
    }
  });
}

TEST(ImageFormats, SrgbWritesAreRightOnBothSidesOfEveryStep) {
  const cl_image_format format = {CL_sRGBA, CL_UNORM_INT8};
  const PixelModel model(format);
  std::vector<Color> colors;
  for (int code = 1; code < 256; ++code) {
    const double c = (code - 0.5) / 255;
    const auto step = static_cast<float>(c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4));
    colors.push_back({std::nextafter(step, 0.0F), step, std::nextafter(step, 1.0F), step});
  }
  expect_writes(format, model, "f", colors);
  EXPECT_EQ(fill_each_pixel(format, to_bits(model, colors)), model.write(colors));
}

TEST(ImageFormats, TheRequiredOnesAreListedForEveryUse) {
  std::vector<cl_image_format> required = {{CL_BGRA, CL_UNORM_INT8}, {CL_sRGBA, CL_UNORM_INT8}};
  for (const cl_channel_order order : {CL_R, CL_RG, CL_RGBA}) {
    for (const cl_channel_type type :
         {CL_UNORM_INT8, CL_UNORM_INT16, CL_SNORM_INT8, CL_SNORM_INT16, CL_SIGNED_INT8, CL_SIGNED_INT16,
          CL_SIGNED_INT32, CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32, CL_HALF_FLOAT, CL_FLOAT}) {
      required.push_back({order, type});
    }
  }
  for (const Shape& shape : kShapes) {
    for (const cl_mem_flags flags :
         {CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY, CL_MEM_READ_WRITE, CL_MEM_KERNEL_READ_AND_WRITE}) {
      const std::vector<cl_image_format> listed = supported_formats(flags, shape.type);
      const auto count = [&](const cl_image_format& format) {
        return std::ranges::count(listed, std::bit_cast<std::uint64_t>(format),
                                  [](const cl_image_format& each) { return std::bit_cast<std::uint64_t>(each); });
      };
      for (const cl_image_format& format : required) EXPECT_EQ(count(format), 1) << shape.name << " " << flags;
      EXPECT_EQ(count({CL_DEPTH, CL_FLOAT}), shape.dimensions == 2 ? 1 : 0) << shape.name;
      EXPECT_EQ(count({CL_DEPTH, CL_UNORM_INT16}), shape.dimensions == 2 ? 1 : 0) << shape.name;
    }
  }
}

}  // namespace
}  // namespace refcl::test
