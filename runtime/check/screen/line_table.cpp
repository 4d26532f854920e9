#include "runtime/check/screen/line_table.hpp"

#include <algorithm>
#include <new>
#include <utility>

namespace refcl::check::screen {

void LineTable::clear() {
  lines_.clear();
  if (++round_ != 0) return;
  std::ranges::fill(slots_, Slot());
  round_ = 1;
}

Line& LineTable::add(std::uint64_t address) {
  if (lines_.size() == UINT32_MAX) throw std::bad_alloc();
  if (2 * lines_.size() >= slots_.size()) grow();
  Line& line = lines_.emplace_back();
  slot_for(address) = {address, static_cast<std::uint32_t>(lines_.size() - 1), round_};
  return line;
}

void LineTable::grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
  ++bits_;
  for (const Slot& slot : old) {
    if (slot.round == round_) slot_for(slot.address) = slot;
  }
}

}  // namespace refcl::check::screen
