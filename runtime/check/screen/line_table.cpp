#include "runtime/check/screen/line_table.hpp"

#include <algorithm>
#include <new>
#include <utility>

namespace refcl::check::screen {

bool LineTable::claim() {
  accesses_ = 0;
  for (std::size_t index = 0; index < lines_.size(); ++index) {
    Line& line = lines_[index];
    const auto [storage, number] = places_[index];
    if (line.claimed.by != line.ever.by && storage->claim(number, line.ever, line.claimed).has_race()) return false;
    line.claimed = line.ever;
  }
  return true;
}

void LineTable::clear() {
  lines_.clear();
  places_.clear();
  if (++round_ != 0) return;
  std::ranges::fill(slots_, Slot());
  round_ = 1;
}

Line& LineTable::add(WrittenStorage& storage, std::uint64_t number) {
  if (lines_.size() == UINT32_MAX) throw std::bad_alloc();
  if (2 * lines_.size() >= slots_.size()) grow();
  Line& line = lines_.emplace_back();
  places_.push_back({&storage, number});
  slot_for(storage.key_of(number)) = {storage.key_of(number), static_cast<std::uint32_t>(lines_.size() - 1), round_};
  return line;
}

void LineTable::grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
  ++bits_;
  for (const Slot& slot : old) {
    if (slot.round == round_) slot_for(slot.key) = slot;
  }
}

}  // namespace refcl::check::screen
