// The lines of global memory that one work-group has used, by the address of their first cell.
#pragma once

#include <vector>

#include "runtime/check/screen/line.hpp"

namespace refcl::check::screen {

class LineTable {
 public:
  // A line that is new has no uses. The reference holds until the next call. Throws std::bad_alloc.
  [[gnu::always_inline]] Line& at(std::uint64_t address) {
    const Slot& slot = slot_for(address);
    return slot.round == round_ ? lines_[slot.line] : add(address);
  }

  void clear();

 private:
  struct Slot {
    std::uint64_t address = 0;
    std::uint32_t line = 0;
    std::uint32_t round = 0;  // it is free unless this is the table's
  };

  static constexpr unsigned kFirstBits = 8;

  [[gnu::always_inline]] Slot& slot_for(std::uint64_t address) {
    constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    std::size_t index = (address / kLineSize) * kGoldenRatio >> (64 - bits_);
    while (slots_[index].round == round_ && slots_[index].address != address) index = (index + 1) & (slots_.size() - 1);
    return slots_[index];
  }

  Line& add(std::uint64_t address);
  void grow();

  unsigned bits_ = kFirstBits;
  std::uint32_t round_ = 1;
  std::vector<Slot> slots_ = std::vector<Slot>(1 << kFirstBits);
  std::vector<Line> lines_;
};

}  // namespace refcl::check::screen
