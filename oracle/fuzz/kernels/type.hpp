// OpenCL C's scalar and vector types.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace refcl::fuzz {

struct Scalar {
  std::string_view name;
  int bits;
  std::string_view as_unsigned;
  bool is_real = false;
};

inline constexpr auto kScalars = std::to_array<Scalar>({{"char", 8, "uchar"},
                                                        {"uchar", 8, "uchar"},
                                                        {"short", 16, "ushort"},
                                                        {"ushort", 16, "ushort"},
                                                        {"half", 16, "ushort", true},
                                                        {"int", 32, "uint"},
                                                        {"uint", 32, "uint"},
                                                        {"float", 32, "uint", true},
                                                        {"long", 64, "ulong"},
                                                        {"ulong", 64, "ulong"},
                                                        {"double", 64, "ulong", true}});
inline constexpr std::array kWidths = {1, 2, 3, 4, 8, 16};

struct Type {
  bool operator==(const Type&) const = default;

  std::string name() const { return std::string(scalar) + suffix(); }
  std::string suffix() const { return width > 1 ? std::to_string(width) : ""; }
  int bits() const { return facts().bits; }
  bool is_real() const { return facts().is_real; }
  Type element() const { return {scalar}; }
  Type as_unsigned() const { return {facts().as_unsigned, width}; }
  // One whose array has no padding.
  Type dense() const { return width == 3 ? element() : *this; }
  // How many scalars it takes the room of.
  int room() const { return width == 3 ? 4 : width; }

  std::string_view scalar;  // from kScalars
  int width = 1;

 private:
  const Scalar& facts() const { return *std::ranges::find(kScalars, scalar, &Scalar::name); }
};

inline constexpr Type kInt = {"int"};
inline constexpr Type kUint = {"uint"};
inline constexpr Type kFloat = {"float"};

}  // namespace refcl::fuzz
