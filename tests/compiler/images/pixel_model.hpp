// The specification's formats and conversion rules, written apart from the driver's, bit by bit and in double.
#pragma once

#include "tests/compiler/images/images.hpp"

namespace refcl::test {

// Holds floats and both kinds of 32-bit integer exactly.
using Color = std::array<double, 4>;

class PixelModel {
 public:
  enum class Kind { kUnorm, kSnorm, kSigned, kUnsigned, kHalf, kFloat };

  explicit PixelModel(const cl_image_format& format);

  Kind kind() const { return kind_; }
  bool is_integer() const { return kind_ == Kind::kSigned || kind_ == Kind::kUnsigned; }
  size_t size() const { return size_; }

  Color read(const std::uint8_t* pixel) const;
  Bytes write(const std::vector<Color>& colors) const;
  Color border() const;

 private:
  struct Channel {
    char name;  // r, g, b, a; i for intensity, l for luminance
    int bits;
  };

  double decode(const Channel& channel, std::uint32_t field) const;
  std::int64_t encode(const Channel& channel, double value) const;

  std::vector<Channel> channels_;  // least significant first
  Kind kind_;
  bool is_srgb_;
  size_t size_;
};

// The nearest half, ties to even, as a double.
double round_to_half(double value);

}  // namespace refcl::test
