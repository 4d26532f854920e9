// How generated code hands a printf call to the host.
#pragma once

#include <bit>
#include <cstdint>

#include "compiler/abi/group.h"

namespace refcl::abi {

// The arguments are a list of 64-bit words. Each has this header, and then a word for each element: an integer
// zero-extended, a floating-point number as a double, a pointer as its address.
struct PrintfHeader {
  enum class Kind : std::uint16_t { integer, floating, pointer, other };

  Kind kind;
  std::uint16_t bits;  // of one element before it was widened
  std::uint32_t elements;

  std::uint64_t to_word() const { return std::bit_cast<std::uint64_t>(*this); }
};

using PrintfFunction = std::int32_t(const refcl_group* group, const char* format, const std::uint64_t* words,
                                    std::uint64_t word_count);
inline constexpr const char* kPrintfFunction = "__refcl_printf";

// A call of printf whose format has a name that begins so gives the text of an assertion that has failed.
inline constexpr const char* kAssertionFormat = ".assertion";
inline constexpr const char* kAssertionFunction = "__refcl_fail_assertion";

}  // namespace refcl::abi
