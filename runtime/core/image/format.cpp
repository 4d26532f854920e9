#include "runtime/core/image/format.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <string_view>
#include <vector>

#include "support/immortal.hpp"

namespace refcl {
namespace {

// Sets of channel types.
enum TypeKind : unsigned {
  kUnorm8 = 1U << 0,
  kSnorm8 = 1U << 1,
  kInteger8 = 1U << 2,
  kUnorm16OrFloat = 1U << 3,
  kSnorm16OrHalf = 1U << 4,
  kWideInteger = 1U << 5,
  kPackedRgb = 1U << 6,
  kPackedRgba = 1U << 7,

  kBytes = kUnorm8 | kSnorm8 | kInteger8,
  kReals = kUnorm8 | kSnorm8 | kUnorm16OrFloat | kSnorm16OrHalf,
  kUnpacked = kBytes | kReals | kWideInteger,
};

struct ChannelType {
  cl_channel_type name;
  TypeKind kind;
  refcl_channel_encoding encoding;
  bool is_signed;
  std::array<unsigned, 4> packed_bits = {};  // of red, green, blue and alpha; red is the most significant
};

// clang-format off
constexpr auto kTypes = std::to_array<ChannelType>({
    {CL_UNORM_INT8,         kUnorm8,         REFCL_CHANNEL_NORMALIZED, false},
    {CL_UNORM_INT16,        kUnorm16OrFloat, REFCL_CHANNEL_NORMALIZED, false},
    {CL_SNORM_INT8,         kSnorm8,         REFCL_CHANNEL_NORMALIZED, true},
    {CL_SNORM_INT16,        kSnorm16OrHalf,  REFCL_CHANNEL_NORMALIZED, true},
    {CL_SIGNED_INT8,        kInteger8,       REFCL_CHANNEL_PLAIN,      true},
    {CL_SIGNED_INT16,       kWideInteger,    REFCL_CHANNEL_PLAIN,      true},
    {CL_SIGNED_INT32,       kWideInteger,    REFCL_CHANNEL_PLAIN,      true},
    {CL_UNSIGNED_INT8,      kInteger8,       REFCL_CHANNEL_PLAIN,      false},
    {CL_UNSIGNED_INT16,     kWideInteger,    REFCL_CHANNEL_PLAIN,      false},
    {CL_UNSIGNED_INT32,     kWideInteger,    REFCL_CHANNEL_PLAIN,      false},
    {CL_HALF_FLOAT,         kSnorm16OrHalf,  REFCL_CHANNEL_HALF,       false},
    {CL_FLOAT,              kUnorm16OrFloat, REFCL_CHANNEL_PLAIN,      false},
    {CL_UNORM_SHORT_565,    kPackedRgb,      REFCL_CHANNEL_NORMALIZED, false, {5, 6, 5, 0}},
    {CL_UNORM_SHORT_555,    kPackedRgb,      REFCL_CHANNEL_NORMALIZED, false, {5, 5, 5, 0}},
    {CL_UNORM_INT_101010,   kPackedRgb,      REFCL_CHANNEL_NORMALIZED, false, {10, 10, 10, 0}},
    {CL_UNORM_INT_101010_2, kPackedRgba,     REFCL_CHANNEL_NORMALIZED, false, {10, 10, 10, 2}},
});
// clang-format on

struct ChannelOrder {
  cl_channel_order name;
  std::string_view sources;  // for red, green, blue and alpha: the index of the channel in memory, or '-'
  unsigned valid;            // the kinds of channel type that the specification allows
  unsigned implemented;
};

// clang-format off
constexpr auto kOrders = std::to_array<ChannelOrder>({
    {CL_R,         "0---", kUnpacked,               kUnpacked},
    {CL_A,         "---0", kUnpacked,               kUnpacked},
    {CL_RG,        "01--", kUnpacked,               kUnpacked},
    {CL_RA,        "0--1", kUnpacked,               kUnpacked},
    {CL_RGB,       "012-", kPackedRgb,              kPackedRgb},
    {CL_RGBA,      "0123", kUnpacked | kPackedRgba, kUnpacked | kPackedRgba},
    {CL_BGRA,      "2103", kUnpacked,               kBytes},
    {CL_ARGB,      "1230", kUnpacked,               kBytes},
    {CL_ABGR,      "3210", kUnpacked,               kBytes},
    {CL_INTENSITY, "0000", kUnpacked,               kReals},
    {CL_LUMINANCE, "000-", kUnpacked,               kReals},
    {CL_DEPTH,     "0---", kUnpacked,               kUnorm16OrFloat},
    {CL_sRGBA,     "0123", kUnpacked,               kUnorm8},
    {CL_sBGRA,     "2103", kUnpacked,               kUnorm8},
    {CL_Rx,        "0---", kUnpacked,               0},
    {CL_RGx,       "01--", kUnpacked,               0},
    {CL_RGBx,      "012-", kUnpacked | kPackedRgb,  0},
    {CL_sRGB,      "012-", kUnpacked,               0},
    {CL_sRGBx,     "012-", kUnpacked,               0},
});
// clang-format on

template <class Table>
const Table::value_type* find(const Table& table, cl_uint name) {
  const auto row = std::ranges::find(table, name, &Table::value_type::name);
  return row == table.end() ? nullptr : &*row;
}

bool is_among(unsigned ChannelOrder::* kinds, const cl_image_format& format) {
  const ChannelOrder* order = find(kOrders, format.image_channel_order);
  const ChannelType* type = find(kTypes, format.image_channel_data_type);
  return order != nullptr && type != nullptr && (order->*kinds & type->kind) != 0;
}

unsigned ones(unsigned count) { return static_cast<unsigned>((1ULL << count) - 1); }

void place_packed(refcl_pixel_layout& layout, const ChannelType& type) {
  unsigned shift = std::accumulate(type.packed_bits.begin(), type.packed_bits.end(), 0U);
  for (std::size_t component = 0; component < 4; ++component) {
    shift -= type.packed_bits[component];
    layout.shift[component] = shift;
    layout.mask[component] = layout.write_mask[component] = ones(type.packed_bits[component]);
  }
}

void place_channels(refcl_pixel_layout& layout, const ChannelType& type, std::string_view sources) {
  const unsigned bits = 8 * channel_size(type.name);
  for (std::size_t component = 0; component < 4; ++component) {
    if (sources[component] == '-') continue;
    const auto channel = static_cast<unsigned>(sources[component] - '0');
    const bool is_copy = sources.find(sources[component]) != component;
    layout.shift[component] = channel * bits;
    layout.mask[component] = ones(bits);
    layout.write_mask[component] = is_copy ? 0 : ones(bits);
    layout.sign[component] = type.is_signed ? 1U << (bits - 1) : 0;
  }
}

std::vector<cl_image_format> list_implemented() {
  std::vector<cl_image_format> formats;
  for (const ChannelOrder& order : kOrders) {
    for (const ChannelType& type : kTypes) {
      if ((order.implemented & type.kind) != 0) formats.push_back({order.name, type.name});
    }
  }
  return formats;
}

}  // namespace

bool is_valid(const cl_image_format& format) { return is_among(&ChannelOrder::valid, format); }

bool is_implemented(const cl_image_format& format) { return is_among(&ChannelOrder::implemented, format); }

bool same_format(const cl_image_format& a, const cl_image_format& b) {
  return a.image_channel_order == b.image_channel_order && a.image_channel_data_type == b.image_channel_data_type;
}

bool can_view(const cl_image_format& view, const cl_image_format& parent) {
  if (view.image_channel_data_type != parent.image_channel_data_type) return false;
  if (view.image_channel_order == CL_DEPTH && parent.image_channel_order == CL_R) return true;
  return without_srgb(view.image_channel_order) == without_srgb(parent.image_channel_order);
}

std::span<const cl_image_format> implemented_image_formats() {
  static const Immortal<std::vector<cl_image_format>> formats(list_implemented());
  return *formats;
}

refcl_pixel_layout pixel_layout(const cl_image_format& format) {
  const ChannelType& type = *find(kTypes, format.image_channel_data_type);
  refcl_pixel_layout layout{};
  layout.size = pixel_size(format);
  layout.encoding = is_srgb(format) ? REFCL_CHANNEL_SRGB : type.encoding;
  if ((type.kind & kUnpacked) != 0) {
    place_channels(layout, type, find(kOrders, format.image_channel_order)->sources);
  } else {
    place_packed(layout, type);
  }
  return layout;
}

}  // namespace refcl
