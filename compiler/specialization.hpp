// What one form of a kernel's code may assume of the launches that it serves, and how much effort goes into it.
#pragma once

#include <array>
#include <cstdint>

namespace refcl::compiler {

struct Specialization {
  enum class Form : std::uint8_t {
    quick,   // scalar, lightly optimized, and for any launch
    scalar,  // one work-item at a time, with LLVM's optimizations of loops
    vector,  // tiles of work-items, in the regions where the cost model expects a gain
  };

  // A group's size in one dimension, as powers of two no larger than a tile needs.
  struct Side {
    bool operator==(const Side&) const = default;

    unsigned length = 1;    // rounded up
    unsigned multiple = 1;  // divides the size of every group
  };

  bool operator==(const Specialization&) const = default;

  Form form = Form::quick;
  std::array<Side, 2> sides = {};
  std::array<unsigned, 3> local_size = {};  // of every group, or zeros
  bool has_small_ids = false;               // all ids and sizes are under kSmallIdLimit
  bool has_apart_buffers = false;           // as in abi::Launch
  bool has_small_buffers = false;           // likewise
  bool screens = false;                     // as Checks::screens
  bool is_unoptimized = false;              // the machine code of a quick form: twice as soon made, and somewhat slower
};

// The sum of two such numbers still fits an int.
inline constexpr unsigned kSmallIdLimit = 1U << 30;

}  // namespace refcl::compiler
