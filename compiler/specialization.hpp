// What one form of a kernel's code may assume of the launches that it serves. The default assumes nothing.
#pragma once

#include <array>

namespace refcl::compiler {

struct Specialization {
  bool is_wide() const { return row_length != 0; }
  bool operator==(const Specialization&) const = default;

  // Of a group's size in x and y, as powers of two no larger than a tile needs. 0 asks for scalar code.
  unsigned row_length = 0;  // rounded up
  unsigned row_multiple = 1;
  unsigned rows_multiple = 1;

  std::array<unsigned, 3> local_size = {};  // of every group, or zeros
  bool has_small_ids = false;               // all ids and sizes are under kSmallIdLimit
};

// The sum of two such numbers still fits an int.
inline constexpr unsigned kSmallIdLimit = 1U << 30;

}  // namespace refcl::compiler
