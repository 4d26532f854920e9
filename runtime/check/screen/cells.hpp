// The screen follows memory in cells: as many bytes as the kernel never accesses a part of, from 1 to 16.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "compiler/abi/check.hpp"
#include "compiler/abi/check_tables.hpp"

namespace refcl::check::screen {

// The lowest `count` bits, of 1 to 64.
constexpr std::uint64_t low_bits(std::uint64_t count) { return ~std::uint64_t{0} >> (64 - count); }

// By n: bit 0, and each nth after it.
inline constexpr auto kEveryNthBit = [] {
  std::array<std::uint64_t, 64> patterns = {};
  for (unsigned n = 1; n < patterns.size(); ++n) {
    for (unsigned bit = 0; bit < 64; bit += n) patterns[n] |= std::uint64_t{1} << bit;
  }
  return patterns;
}();

// Calls `visit(first, count)` for each run of ones, while it returns true. Returns whether it always did.
template <class Visit>
bool all_runs_of(std::uint64_t bits, Visit visit) {
  while (bits != 0) {
    const int first = std::countr_zero(bits);
    if (!visit(first, std::countr_one(bits >> first))) return false;
    bits &= bits + (std::uint64_t{1} << first);
  }
  return true;
}

// Whether the cells `first + n`, for each bit n, have all been written. `states` has a byte for each byte.
[[gnu::noinline]] inline bool are_written(const std::uint8_t* states, unsigned cell_shift, std::uint64_t first,
                                          std::uint64_t cells) {
  static constexpr auto kAllWritten = [] {
    std::array<std::uint8_t, 64 * abi::check::ObjectUse::kLargestCell> bytes = {};
    bytes.fill(abi::check::kWritten);
    return bytes;
  }();
  return all_runs_of(cells, [&](std::uint64_t start, std::uint64_t count) {
    return std::memcmp(states + ((first + start) << cell_shift), kAllWritten.data(), count << cell_shift) == 0;
  });
}

}  // namespace refcl::check::screen
