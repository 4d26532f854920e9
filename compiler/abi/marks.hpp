// Why another driver may have other bits than refcl in a value, or in a byte of memory.
//
// A kernel that is compiled with Checks::marks carries these beside each value. They follow data, addresses and
// branches, and a result has the marks of all that went into it.
#pragma once

#include <cstdint>

namespace refcl::abi::check {

using Marks = std::uint8_t;

enum Mark : Marks {
  kUndefined = 1,    // from something that the checker warns of, such as an overflow
  kUnspecified = 2,  // open without being a fault, such as an address or the bits of a NaN
  kPadding = 4,      // of a structure, or the fourth component of a 3-component vector
  kOrder = 8,        // depends on the order in which work-items came to an atomic object
};

}  // namespace refcl::abi::check
