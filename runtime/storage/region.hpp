// A box of bytes in linear memory: what every read, write, copy, fill and mapping works on.
#pragma once

#include <array>
#include <cstddef>

namespace refcl {

using Extent = std::array<std::size_t, 3>;  // bytes in a row, rows in a slice, slices

// Rows ascend and never overlap: row_pitch >= extent[0], and slice_pitch >= extent[1] * row_pitch. The pitch of a
// dimension whose extent is 1 is not used.
struct Region {
  std::byte* start = nullptr;
  Extent extent = {0, 1, 1};
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;

  static Region linear(const void* start, std::size_t size) {
    return {static_cast<std::byte*>(const_cast<void*>(start)), {size, 1, 1}, size, size};
  }

  std::byte* row(std::size_t y, std::size_t z) const { return start + y * row_pitch + z * slice_pitch; }

  // From the first byte to the last.
  std::size_t span() const { return extent[0] + (extent[1] - 1) * row_pitch + (extent[2] - 1) * slice_pitch; }

  template <class Visit>
  void for_each_row(Visit&& visit) const {
    for (std::size_t z = 0; z < extent[2]; ++z) {
      for (std::size_t y = 0; y < extent[1]; ++y) visit(y, z);
    }
  }
};

// Whether some byte is in both.
bool overlap(const Region& a, const Region& b);

// The two have the same extent.
void copy(const Region& from, const Region& to);

// A row holds a whole number of patterns.
void fill(const Region& region, const std::byte* pattern, std::size_t pattern_size);

}  // namespace refcl
