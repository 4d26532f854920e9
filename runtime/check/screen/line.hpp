// What a work-group has done with 16 consecutive cells. A row of work-items updates that in a few instructions.
#pragma once

#include <emmintrin.h>

#include <array>
#include <cstdint>

namespace refcl::check::screen {

// A bit for each cell of a line.
using Cells = std::uint16_t;
inline constexpr unsigned kLineSize = 16;

enum Use : unsigned { kRead, kWritten, kAtomic };

// The users are the work-items of a group between two barriers, or the groups of a launch.
struct alignas(8) Uses {
  bool has_race() const { return (shared & (by[kWritten] | (by[kRead] & by[kAtomic]))) != 0; }
  Cells any() const { return by[kRead] | by[kWritten] | by[kAtomic]; }

  std::array<Cells, 3> by = {};  // Use
  Cells shared = 0;              // by more than one user
};

// A work-item for each cell of a line.
class Owners {
 public:
  Owners() = default;

  static Owners all(std::uint16_t item) {
    const __m128i same = _mm_set1_epi16(static_cast<short>(item));
    return {same, same};
  }

  static Owners at(const std::uint16_t* items) {
    const auto* halves = reinterpret_cast<const __m128i_u*>(items);
    return {_mm_loadu_si128(halves), _mm_loadu_si128(halves + 1)};
  }

  Cells differing_from(const Owners& other) const {
    return ~_mm_movemask_epi8(_mm_packs_epi16(_mm_cmpeq_epi16(low_, other.low_), _mm_cmpeq_epi16(high_, other.high_)));
  }

  void take(const Owners& other, Cells cells) {
    const __m128i bits = _mm_setr_epi16(1, 2, 4, 8, 16, 32, 64, 128);
    const auto blend = [&](__m128i& own, __m128i theirs, unsigned eight) {
      const __m128i mask = _mm_cmpeq_epi16(_mm_and_si128(_mm_set1_epi16(static_cast<short>(eight)), bits), bits);
      own = _mm_or_si128(_mm_andnot_si128(mask, own), _mm_and_si128(mask, theirs));
    };
    blend(low_, other.low_, cells);
    blend(high_, other.high_, cells >> 8);
  }

 private:
  Owners(__m128i low, __m128i high) : low_(low), high_(high) {}

  __m128i low_ = {};
  __m128i high_ = {};
};

struct alignas(64) Line {
  // `owners` is null if several work-items use each of the cells.
  [[gnu::always_inline]] void add(Use use, Cells cells, const Owners* new_owners) {
    const Cells used = recent.any();
    if (new_owners == nullptr) {
      recent.shared |= cells;
    } else if (used == 0) {
      owners = *new_owners;
    } else if ((cells & ~recent.shared) != 0) {
      recent.shared |= cells & used & owners.differing_from(*new_owners);
      if ((cells & ~used) != 0) owners.take(*new_owners, cells & ~used);
    }
    recent.by[use] |= cells;
  }

  Owners owners;           // of the cells that one work-item has used recently
  Uses recent;             // since the last barrier that orders this memory
  Uses ever;               // since the group began
  std::uint64_t time = 0;  // when the group passed that barrier
};

}  // namespace refcl::check::screen
