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
using Owners = std::array<std::uint16_t, kLineSize>;

// Who uses some cells of a line: several work-items each, one that has a single cell, or one for each cell.
struct ManyItems {};
struct OneCell {
  std::uint16_t item;
  unsigned cell;
};
class Items {
 public:
  explicit Items(std::uint16_t for_all) : low_(_mm_set1_epi16(static_cast<short>(for_all))), high_(low_) {}
  explicit Items(const std::uint16_t* for_each) : low_(load(for_each)), high_(load(for_each + kLineSize / 2)) {}

  Items tagged(std::uint16_t tag) const {
    Items result(tag);
    result.low_ = _mm_or_si128(result.low_, low_);
    result.high_ = _mm_or_si128(result.high_, high_);
    return result;
  }

  Cells differing_from(const Items& other) const {
    return ~_mm_movemask_epi8(_mm_packs_epi16(_mm_cmpeq_epi16(low_, other.low_), _mm_cmpeq_epi16(high_, other.high_)));
  }

  void take(const Items& other, Cells cells) {
    const __m128i bits = _mm_setr_epi16(1, 2, 4, 8, 16, 32, 64, 128);
    const auto blend = [&](__m128i& own, __m128i theirs, unsigned eight) {
      const __m128i mask = _mm_cmpeq_epi16(_mm_and_si128(_mm_set1_epi16(static_cast<short>(eight)), bits), bits);
      own = _mm_or_si128(_mm_andnot_si128(mask, own), _mm_and_si128(mask, theirs));
    };
    blend(low_, other.low_, cells);
    blend(high_, other.high_, cells >> kLineSize / 2);
  }

  void store(Owners& owners) const {
    _mm_storeu_si128(reinterpret_cast<__m128i_u*>(owners.data()), low_);
    _mm_storeu_si128(reinterpret_cast<__m128i_u*>(&owners[kLineSize / 2]), high_);
  }

 private:
  static __m128i load(const std::uint16_t* items) { return _mm_loadu_si128(reinterpret_cast<const __m128i_u*>(items)); }

  __m128i low_;
  __m128i high_;
};

struct alignas(64) Line {
  // Each of these notes the users of the cells, before they are added to `recent.by`.
  void note(Cells cells, ManyItems /*users*/) { recent.shared |= cells; }

  void note(Cells cells, OneCell user) {
    if ((cells & recent.any()) == 0) owners[user.cell] = user.item;
    if (owners[user.cell] != user.item) recent.shared |= cells;
  }

  void note(Cells cells, const Items& users) {
    const Cells used = recent.any();
    if (used == 0) return users.store(owners);
    Items known(owners.data());
    recent.shared |= cells & used & known.differing_from(users);
    if ((cells & ~used) == 0) return;
    known.take(users, cells & ~used);
    known.store(owners);
  }

  Owners owners = {};      // of the cells that one work-item has used recently
  Uses recent;             // since the last barrier that orders this memory
  Uses ever;               // since the group began
  Uses claimed;            // of global memory: those of which the other groups have been told
  std::uint64_t time = 0;  // when the group passed that barrier
};

}  // namespace refcl::check::screen
