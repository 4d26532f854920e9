// Why an element may differ, and why another cannot be judged, in the words of the reports.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace refcl::oracle {

// What the specification, or the user, grants to a driver.
enum class Freedom : std::uint8_t {
  nan_bits,
  tolerance,
  padding,
  colour,
  zero_sign,
  order,
  contraction,
  reductions,
  accuracy,
  images,
  native_functions,
  relaxed_maths,
  denormals,
  open_bits,
  mix,
  local_size,
  sub_groups,
};

inline constexpr auto kFreedomTexts = std::to_array<std::string_view>({
    "the sign and payload of a NaN",
    "the tolerance",
    "padding, whose bytes are unspecified",
    "the rounding of the colour",
    "the sign of a zero",
    "the order of atomics",
    "multiply-adds that are fused or not",
    "the order of the additions in a reduction or a scan",
    "the accuracy of built-ins and division",
    "the accuracy of image reads and writes",
    "the accuracy of native_ functions, which the driver defines",
    "the program's relaxed maths",
    "denormals that are flushed",
    "the unspecified bits of a NaN, or of a result of remquo or ilogb",
    "a mix of the driver's freedoms in arithmetic",
    "the local size, which is the driver's to choose",
    "the layout of sub-groups",
});

constexpr std::uint32_t bit(Freedom freedom) { return 1U << static_cast<unsigned>(freedom); }
constexpr std::string_view text_of(Freedom freedom) { return kFreedomTexts[static_cast<std::size_t>(freedom)]; }

// Why an element that was not shown to be allowed is still no proof of a fault in the driver.
enum class Excuse : std::uint8_t { none, undefined, suppressed, unspecified, out_of_range, order, rounding, layout };

// Each follows "3 elements".
inline constexpr auto kExcuseTexts = std::to_array<std::string_view>({
    "",
    "with a value that the kernel leaves undefined",
    "with an undefined value whose finding is suppressed",
    "with a value that is unspecified, such as an address, or the active work-items before a break",
    "from an argument outside the range in which relaxed maths or a native_ function must be right",
    "whose value depends on the order of atomics in a way that refcl cannot test",
    "whose value no legal run gave, but rounding errors might",
    "whose value depends on a layout of work-groups or sub-groups that refcl has not tried",
});

constexpr std::string_view text_of(Excuse excuse) { return kExcuseTexts[static_cast<std::size_t>(excuse)]; }

}  // namespace refcl::oracle
