#include "tests/compiler/images/pixel_model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <string_view>

namespace refcl::test {
namespace {

using Kind = PixelModel::Kind;

std::string_view channel_names(cl_channel_order order) {
  static const std::map<cl_channel_order, std::string_view> names = {
      {CL_R, "r"},        {CL_A, "a"},         {CL_RG, "rg"},      {CL_RA, "ra"},   {CL_RGBA, "rgba"},
      {CL_BGRA, "bgra"},  {CL_ARGB, "argb"},   {CL_ABGR, "abgr"},  {CL_DEPTH, "r"}, {CL_sRGBA, "rgba"},
      {CL_sBGRA, "bgra"}, {CL_INTENSITY, "i"}, {CL_LUMINANCE, "l"}};
  return names.at(order);
}

std::pair<Kind, int> kind_and_bits(cl_channel_type type) {
  static const std::map<cl_channel_type, std::pair<Kind, int>> types = {
      {CL_UNORM_INT8, {Kind::kUnorm, 8}},         {CL_UNORM_INT16, {Kind::kUnorm, 16}},
      {CL_SNORM_INT8, {Kind::kSnorm, 8}},         {CL_SNORM_INT16, {Kind::kSnorm, 16}},
      {CL_SIGNED_INT8, {Kind::kSigned, 8}},       {CL_SIGNED_INT16, {Kind::kSigned, 16}},
      {CL_SIGNED_INT32, {Kind::kSigned, 32}},     {CL_UNSIGNED_INT8, {Kind::kUnsigned, 8}},
      {CL_UNSIGNED_INT16, {Kind::kUnsigned, 16}}, {CL_UNSIGNED_INT32, {Kind::kUnsigned, 32}},
      {CL_HALF_FLOAT, {Kind::kHalf, 16}},         {CL_FLOAT, {Kind::kFloat, 32}}};
  return types.at(type);
}

double half_value(std::uint32_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const double fraction = bits & 1023;
  double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
  return bits >> 15 != 0 ? -magnitude : magnitude;
}

std::uint32_t half_bits(double value) {
  if (std::isnan(value)) return 0x7e00;
  const double magnitude = std::fabs(round_to_half(value));
  std::uint32_t bits = 0;
  for (std::uint32_t step = 0x4000; step != 0; step /= 2) {
    if (half_value(bits + step) <= magnitude) bits += step;
  }
  return bits | (std::signbit(value) ? 0x8000 : 0);
}

}  // namespace

double round_to_half(double value) {
  if (value == 0 || !std::isfinite(value)) return value;
  const double spacing = std::ldexp(1.0, std::max(std::ilogb(value), -14) - 10);
  const double rounded = std::nearbyint(value / spacing) * spacing;
  return std::fabs(rounded) > 65504 ? std::copysign(INFINITY, value) : rounded;
}

PixelModel::PixelModel(const cl_image_format& format)
    : kind_(Kind::kUnorm), is_srgb_(format.image_channel_order == CL_sRGBA || format.image_channel_order == CL_sBGRA) {
  switch (format.image_channel_data_type) {
    case CL_UNORM_SHORT_565: channels_ = {{'b', 5}, {'g', 6}, {'r', 5}}; break;
    case CL_UNORM_SHORT_555: channels_ = {{'b', 5}, {'g', 5}, {'r', 5}}; break;
    case CL_UNORM_INT_101010: channels_ = {{'b', 10}, {'g', 10}, {'r', 10}}; break;
    case CL_UNORM_INT_101010_2: channels_ = {{'a', 2}, {'b', 10}, {'g', 10}, {'r', 10}}; break;
    default:
      const auto [kind, bits] = kind_and_bits(format.image_channel_data_type);
      kind_ = kind;
      for (const char name : channel_names(format.image_channel_order)) channels_.push_back({name, bits});
  }
  size_t bits = 0;
  for (const Channel& channel : channels_) bits += channel.bits;
  size_ = (bits + 7) / 8;
}

double PixelModel::decode(const Channel& channel, std::uint32_t field) const {
  const double count = std::ldexp(1.0, channel.bits);
  const double as_signed = field < count / 2 ? field : field - count;
  switch (kind_) {
    case Kind::kUnsigned: return field;
    case Kind::kSigned: return as_signed;
    case Kind::kHalf: return half_value(field);
    case Kind::kFloat: return std::bit_cast<float>(field);
    case Kind::kSnorm: return std::max(-1.0, as_signed / (count / 2 - 1));
    case Kind::kUnorm: break;
  }
  const double c = field / (count - 1);
  if (!is_srgb_ || channel.name == 'a') return c;
  return c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4);
}

std::int64_t PixelModel::encode(const Channel& channel, double value) const {
  if (kind_ == Kind::kHalf) return half_bits(value);
  if (kind_ == Kind::kFloat) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  if (std::isnan(value)) return 0;
  if (is_srgb_ && channel.name != 'a') {
    const double c = std::clamp(value, 0.0, 1.0);
    return std::llround(255 * (c < 0.0031308 ? 12.92 * c : 1.055 * std::pow(c, 1 / 2.4) - 0.055));
  }
  const double count = std::ldexp(1.0, channel.bits);
  const double low = kind_ == Kind::kSigned || kind_ == Kind::kSnorm ? -count / 2 : 0;
  const double high = low + count - 1;
  if (!is_integer()) value = std::nearbyint(static_cast<float>(value) * static_cast<float>(high));
  return static_cast<std::int64_t>(std::clamp(value, low, high));
}

Color PixelModel::read(const std::uint8_t* pixel) const {
  Color color = {0, 0, 0, 1};
  int at = 0;
  for (const Channel& channel : channels_) {
    std::uint32_t field = 0;
    for (int bit = 0; bit < channel.bits; ++bit, ++at) field |= (pixel[at / 8] >> at % 8 & 1U) << bit;
    const double value = decode(channel, field);
    switch (channel.name) {
      case 'i': color = {value, value, value, value}; break;
      case 'l': color = {value, value, value, 1}; break;
      default: color.at(std::string_view("rgba").find(channel.name)) = value;
    }
  }
  return color;
}

Bytes PixelModel::write(const std::vector<Color>& colors) const {
  Bytes bytes(colors.size() * size_);
  for (size_t i = 0; i < colors.size(); ++i) {
    size_t at = i * size_ * 8;
    for (const Channel& channel : channels_) {
      const size_t component = std::string_view("rgba").find(channel.name);
      const std::int64_t field = encode(channel, colors[i][component < 4 ? component : 0]);
      for (int bit = 0; bit < channel.bits; ++bit, ++at) bytes[at / 8] |= (field >> bit & 1) << at % 8;
    }
  }
  return bytes;
}

Color PixelModel::border() const {
  const bool has_alpha = std::ranges::any_of(channels_, [](Channel c) { return c.name == 'a' || c.name == 'i'; });
  return {0, 0, 0, has_alpha ? 0.0 : 1.0};
}

}  // namespace refcl::test
