// OpenCL C's scalar types as data, and the host's exact arithmetic on them, from which tests compute what to expect.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace refcl::test {

// Holds every value of every type exactly.
using Value = long double;
using Values = std::vector<Value>;
using Bytes = std::vector<std::uint8_t>;

enum class Rounding { nearest_even, toward_zero, toward_positive, toward_negative };

struct RoundingMode {
  const char* suffix;
  Rounding rounding;
};
inline constexpr std::array kRoundingModes = {
    RoundingMode{"_rte", Rounding::nearest_even}, RoundingMode{"_rtz", Rounding::toward_zero},
    RoundingMode{"_rtp", Rounding::toward_positive}, RoundingMode{"_rtn", Rounding::toward_negative}};

Value round_to_integer(Value value, Rounding rounding);

struct ScalarType {
  const char* name;
  int bits;
  bool is_signed;
  int precision = 0;  // significant bits of a floating-point type

  bool is_float() const { return precision != 0; }
  std::size_t size() const { return bits / 8; }
  ScalarType integer(bool with_sign) const;  // of the same width

  // Finite limits.
  Value lowest() const;
  Value highest() const;
  Value smallest_normal() const;

  Value from_bits(std::uint64_t pattern) const;  // ignores bits beyond the type's own
  std::uint64_t to_bits(Value value) const;
  Value wrap(__int128 value) const { return from_bits(static_cast<std::uint64_t>(value)); }
  Value saturate(Value value) const;
  Value round(Value value, Rounding rounding = Rounding::nearest_even) const;

  Bytes encode(const Values& values) const;
  Values decode(const Bytes& bytes) const;

  // The ends of the range and the values around zero.
  Values edges() const;
  // Repeatable values of all magnitudes.
  Values random(std::size_t count, unsigned seed) const;
};

inline constexpr ScalarType kChar{"char", 8, true}, kUchar{"uchar", 8, false};
inline constexpr ScalarType kShort{"short", 16, true}, kUshort{"ushort", 16, false};
inline constexpr ScalarType kInt{"int", 32, true}, kUint{"uint", 32, false};
inline constexpr ScalarType kLong{"long", 64, true}, kUlong{"ulong", 64, false};
inline constexpr ScalarType kHalf{"half", 16, true, 11}, kFloat{"float", 32, true, 24}, kDouble{"double", 64, true, 53};

inline constexpr std::array kIntegerTypes = {kChar, kUchar, kShort, kUshort, kInt, kUint, kLong, kUlong};
inline constexpr std::array kFloatTypes = {kHalf, kFloat, kDouble};
inline constexpr std::array kAllTypes = {kChar, kUchar, kShort, kUshort, kInt,   kUint,
                                         kLong, kUlong, kHalf,  kFloat,  kDouble};
inline constexpr std::array kVectorSizes = {2, 3, 4, 8, 16};

// What a program needs to use `half`.
inline constexpr const char* kEnableHalf = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";

// Zeros differ by their sign; all NaNs are the same.
bool same(Value a, Value b);

// Empty if the sequences are the same; otherwise says where they first differ.
std::string difference(const Values& actual, const Values& expected);

}  // namespace refcl::test
