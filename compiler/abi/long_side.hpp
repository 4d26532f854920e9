// The shape of work-group in which a kernel's code runs best, for a kernel that cannot see its groups.
#pragma once

#include <cstdint>

namespace refcl::abi {

// Beside the sizes that it was made for, such code serves groups whose long side is a multiple of 64 or the whole
// global size.
enum class LongSide : std::uint8_t {
  neither,
  x,  // it streams through memory; the other sides may be anything
  y,  // its lanes have consecutive ids in y; the side in x must be a multiple of 4
};

}  // namespace refcl::abi
