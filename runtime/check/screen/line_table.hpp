// The lines of global memory that one work-group has used.
#pragma once

#include <vector>

#include "runtime/check/screen/line.hpp"
#include "runtime/check/screen/written_storage.hpp"

namespace refcl::check::screen {

// Any function may throw std::bad_alloc.
class LineTable {
 public:
  // A line that is new has no uses. The reference holds until the next call.
  Line& at(WrittenStorage& storage, std::uint64_t number) {
    const Slot& slot = slot_for(storage.key_of(number));
    return slot.round == round_ ? lines_[slot.line] : add(storage, number);
  }

  // Tells the other groups of all uses since the last time. Returns false if one of those races with theirs.
  bool claim();

  // To be called for each access. A group that never ends must claim too, as it may be waiting for one that races with
  // it.
  bool claim_now_and_then() { return ++accesses_ < kLeastPeriod + 4 * lines_.size() || claim(); }

  void clear();

 private:
  struct Slot {
    std::uint64_t key = 0;
    std::uint32_t line = 0;
    std::uint32_t round = 0;  // it is free unless this is the table's
  };

  struct Place {
    WrittenStorage* storage;
    std::uint64_t number;
  };

  static constexpr unsigned kFirstBits = 8;
  static constexpr std::uint64_t kLeastPeriod = 1 << 16;

  Slot& slot_for(std::uint64_t key) {
    constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    std::size_t index = key * kGoldenRatio >> (64 - bits_);
    while (slots_[index].round == round_ && slots_[index].key != key) index = (index + 1) & (slots_.size() - 1);
    return slots_[index];
  }

  Line& add(WrittenStorage& storage, std::uint64_t number);
  void grow();

  unsigned bits_ = kFirstBits;
  std::uint32_t round_ = 1;
  std::vector<Slot> slots_ = std::vector<Slot>(1 << kFirstBits);
  std::vector<Line> lines_;
  std::vector<Place> places_;   // of those lines
  std::uint64_t accesses_ = 0;  // since the last claim
};

}  // namespace refcl::check::screen
