// Takes an access apart into as few pieces as it can: runs of cells that one work-item uses, or that several do, and
// rows in which each lane has the next cell.
#include "runtime/check/screen/object_screen.hpp"

#include "runtime/check/screen/cells.hpp"

#include <utility>

namespace refcl::check::screen {
namespace {

using abi::check::Operation;
using Kind = ScreenedObject::Kind;

constexpr std::uint64_t magnitude(std::int64_t value) { return value < 0 ? -static_cast<std::uint64_t>(value) : value; }

// Of an operation, from `read` to `atomic_write`.
constexpr std::array kUses = {kRead, kWritten, kAtomic, kAtomic};

}  // namespace

// Nearly all the time of a screened kernel goes here, so each kind of object has its own code.
template <Kind kKind>
class ObjectScreen::Marker {
 public:
  Marker(ObjectScreen& screen, AccessKind kind, const Extent& extent)
      : screen_(screen),
        object_(screen.object_),
        touched_(screen.touched(kind.operation)),
        shift_(object_.cell_shift),
        use_(kUses[static_cast<unsigned>(kind.operation)]),
        needs_values_(kind.reads || object_.is_aliased),
        misalignment_((kind.alignment - 1U) | ((1U << shift_) - 1)) {
    const bool writes = kind.operation == Operation::write || kind.operation == Operation::atomic_write;
    const std::uint64_t step = extent.count > 1 ? magnitude(extent.step) : 0;
    std::uint64_t reach = 0;
    if (__builtin_mul_overflow(step, extent.count - 1, &reach) || reach > object_.size ||
        extent.size > object_.size - reach || (step & misalignment_) != 0 || extent.size % (1U << shift_) != 0 ||
        (writes && !object_.may_write) || (kind.reads && !object_.may_read)) {
      return;
    }
    below_ = extent.step < 0 ? reach : 0;
    room_ = object_.size - reach - extent.size + 1;
    const bool is_dense = step <= extent.size;
    cells_ = (is_dense ? reach + extent.size : extent.size) >> shift_;
    step_ = step >> shift_;
    count_ = is_dense ? 1 : extent.count;
  }

  // `owners` is null if several work-items make the access.
  [[gnu::always_inline]] bool one(std::uint64_t address, const Owners* owners) {
    return fits(address) && repeat(first_cell(address), [&](std::uint64_t cell) { return run(cell, cells_, owners); });
  }

  // The lanes are not all zero. `items` is null if other rows make the same access.
  [[gnu::always_inline]] bool row(std::uint64_t address, std::int64_t stride, std::uint64_t lanes,
                                  const std::uint16_t* items) {
    const int first = std::countr_zero(lanes);
    lanes >>= first;
    address += first * static_cast<std::uint64_t>(stride);
    if (items != nullptr) items += first;
    if (stride == 0 && lanes != 1) return one(address, nullptr);
    if (stride > 0 && stride <= kLongestStride && (stride & misalignment_) == 0) {
      const std::uint64_t last = std::bit_width(lanes) - 1;
      const std::uint64_t apart = static_cast<std::uint64_t>(stride) >> shift_;
      if (!fits(address) || !fits(address + last * stride)) return false;
      if (apart == 1 && cells_ == 1)
        return repeat(first_cell(address), [&](std::uint64_t cell) { return consecutive(cell, lanes, items); });
      if (!has_races() && apart <= cells_ && lanes == low_bits(last + 1))
        return repeat(first_cell(address),
                      [&](std::uint64_t cell) { return run(cell, last * apart + cells_, nullptr); });
    }
    return each_lane(lanes, items, [&](unsigned lane) { return address + lane * static_cast<std::uint64_t>(stride); });
  }

  template <class AddressOf>
  [[gnu::always_inline]] bool each_lane(std::uint64_t lanes, const std::uint16_t* items, AddressOf address_of) {
    const bool is_one_cell = cells_ == 1 && count_ == 1;
    for (; lanes != 0; lanes &= lanes - 1) {
      const unsigned lane = std::countr_zero(lanes);
      const std::uint64_t address = address_of(lane);
      const Owners owner = Owners::all(items != nullptr ? items[lane] : 0);
      const Owners* owners = items != nullptr ? &owner : nullptr;
      const std::uint64_t cell = first_cell(address);
      if (is_one_cell ? !fits(address) || !mark(cell / kBlock, std::uint64_t{1} << cell % kBlock, owners)
                      : !one(address, owners)) {
        return false;
      }
    }
    return true;
  }

 private:
  static constexpr bool has_races() { return kKind == Kind::written || kKind == Kind::local; }

  // The cells that are marked at once.
  static constexpr std::uint64_t kBlock = has_races() ? kLineSize : CellSet::kWordSize;
  // No row with this stride can wrap around.
  static constexpr std::int64_t kLongestStride = std::int64_t{1} << 32;

  bool fits(std::uint64_t address) const {
    return address - below_ - object_.address < room_ && (address & misalignment_) == 0;
  }

  std::uint64_t first_cell(std::uint64_t address) const { return (address - below_ - object_.origin) >> shift_; }

  template <class Action>
  [[gnu::always_inline]] bool repeat(std::uint64_t cell, Action action) const {
    for (std::uint64_t left = count_; left != 0 && kKind != Kind::constant; --left, cell += step_) {
      if (!action(cell)) return false;
    }
    return true;
  }

  [[gnu::always_inline]] bool run(std::uint64_t cell, std::uint64_t count, const Owners* owners) {
    return all_blocks_of<kBlock>(cell, count,
                                 [&](std::uint64_t block, std::uint64_t cells) { return mark(block, cells, owners); });
  }

  // Lane n has the nth cell from this one.
  [[gnu::always_inline]] bool consecutive(std::uint64_t cell, std::uint64_t lanes, const std::uint16_t* items) {
    std::uint64_t block = cell / kBlock;
    for (auto skipped = static_cast<int>(cell % kBlock), done = 0; lanes != 0; skipped = 0, ++block) {
      const Owners owners = has_races() && items != nullptr ? Owners::at(items + done - skipped) : Owners();
      const std::uint64_t cells = lanes << skipped & low_bits(kBlock);
      if (cells != 0 && !mark(block, cells, items != nullptr ? &owners : nullptr)) return false;
      lanes = lanes >> 1 >> (kBlock - 1 - skipped);
      done += static_cast<int>(kBlock) - skipped;
    }
    return true;
  }

  [[gnu::always_inline]] bool mark(std::uint64_t block, std::uint64_t cells, const Owners* owners) {
    if constexpr (kKind == Kind::constant) return true;
    if constexpr (kKind == Kind::unwritten) return mark_unwritten(block, cells);
    GroupState& group = screen_.group_;
    Line& line = kKind == Kind::local ? screen_.local_lines_[block]
                                      : group.global_lines.at(object_.origin + (block * kLineSize << shift_));
    if (line.time != screen_.last_barrier_) {
      if (line.time < group.start) line.ever = {};
      line.recent = {};
      line.time = screen_.last_barrier_;
    }
    if ((cells & ~line.ever.by[use_]) != 0 && !begin_use(line, block, cells)) return false;
    if constexpr (kKind == Kind::written) {
      constexpr std::uint64_t kLines = CellSet::kWordSize / kLineSize;
      touched_.word(block / kLines) |= cells << block % kLines * kLineSize;
    }
    line.add(use_, cells, owners);
    const bool reads_back = object_.may_pun && use_ == kRead && (cells & line.recent.by[kWritten]) != 0;
    return !(line.recent.has_race() || reads_back) || !group.finds_races;
  }

  [[gnu::always_inline]] bool mark_unwritten(std::uint64_t block, std::uint64_t cells) {
    std::uint64_t& known = touched_.word(block);
    if (object_.states != nullptr && (cells & ~known) != 0 && !have_values(block, cells & ~known)) return false;
    known |= cells;
    return true;
  }

  // For the group's first use of some cells in this way.
  [[gnu::always_inline]] bool begin_use(Line& line, std::uint64_t block, Cells cells) {
    const Cells unused = cells & ~line.ever.any();
    if (needs_values_ && unused != 0 && !have_values(block, unused)) return false;
    const Cells fresh = cells & ~std::exchange(line.ever.by[use_], line.ever.by[use_] | cells);
    return kKind == Kind::local || !object_.written->claim(block, use_, fresh, unused).has_race() ||
           !screen_.group_.finds_races;
  }

  // Before the group began.
  bool have_values(std::uint64_t block, std::uint64_t cells) const {
    if (kKind == Kind::local) return !screen_.group_.finds_unwritten;
    return object_.states == nullptr || are_written(object_.states, shift_, block * kBlock, cells);
  }

  ObjectScreen& screen_;
  const ScreenedObject& object_;
  CellSet& touched_;
  const unsigned shift_;
  const Use use_;
  const bool needs_values_;  // an aliased object always does, as the checks of a loop may not be in their order
  const std::uint64_t misalignment_;
  std::uint64_t below_ = 0;  // from the lowest byte that a work-item accesses to its first
  std::uint64_t room_ = 0;   // the offsets that the lowest may have; none if the access is wrong anywhere
  // A work-item accesses `count_` runs of cells, upwards.
  std::uint64_t cells_ = 0;
  std::uint64_t step_ = 0;
  std::uint64_t count_ = 0;
};

ObjectScreen::ObjectScreen(const ScreenedObject& object, GroupState& group)
    : object_(object), group_(group), last_barrier_(group.last_barrier[std::countr_zero(std::uint32_t{object.fence})]) {
  if (object.kind == Kind::local) local_lines_.resize((object.size >> object.cell_shift) / kLineSize + 1);
  if (object.storage == nullptr) return;
  for (CellSet& cells : touched_) cells = CellSet(object.storage->size() >> object.cell_shift);
}

void ObjectScreen::place(const ScreenedObject& object, const refcl_group& group) {
  if (object.kind != Kind::local) return;
  object_.origin = object_.address =
      object.address + (object.is_variable ? group.local_variables : group.local_arguments);
}

template <class Action>
[[gnu::always_inline]] inline bool ObjectScreen::with_marker(AccessKind kind, const Extent& extent, Action action) {
  if (extent.size == 0) return true;
  if (object_.kind == Kind::unwritten) return action(Marker<Kind::unwritten>(*this, kind, extent));
  if (object_.kind == Kind::local) return action(Marker<Kind::local>(*this, kind, extent));
  if (object_.kind == Kind::written) return action(Marker<Kind::written>(*this, kind, extent));
  return action(Marker<Kind::constant>(*this, kind, extent));
}

bool ObjectScreen::access(abi::screen::Item item, AccessKind kind, std::uint64_t address, const Extent& extent) {
  const Owners owner = Owners::all(item);
  return with_marker(kind, extent, [&](auto marker) { return marker.one(address, &owner); });
}

// A row that repeats the one before it needs no turn of its own.
bool ObjectScreen::access_rows(AccessKind kind, const TileAccess& tile) {
  return with_marker(kind, tile.extent, [&](auto marker) {
    const std::uint64_t* address = tile.addresses.data();
    const std::uint16_t* items = tile.lanes.items();
    const std::uint64_t in_row = low_bits(tile.width);
    for (std::uint64_t left = tile.lanes.active; left != 0; ++address, items += tile.width) {
      const std::uint64_t lanes = left & in_row;
      left = left >> 1 >> (tile.width - 1);
      if (lanes == 0) continue;
      bool is_repeated = false;
      for (; (left & in_row) == lanes && address[1] == address[0]; ++address, items += tile.width) {
        left >>= tile.width;
        is_repeated = true;
      }
      if (!marker.row(*address, tile.stride, lanes, is_repeated ? nullptr : items)) return false;
    }
    return true;
  });
}

bool ObjectScreen::scatter(AccessKind kind, const TileAccess& tile) {
  return with_marker(kind, tile.extent, [&](auto marker) {
    return marker.each_lane(tile.lanes.active, tile.lanes.items(), [&](unsigned lane) { return tile.addresses[lane]; });
  });
}

}  // namespace refcl::check::screen
