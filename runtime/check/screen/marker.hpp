// Takes an access apart into as few pieces as it can, and marks each: a run of cells that one work-item uses or that
// several do, or a row in which each lane has the next cell.
#pragma once

#include "runtime/check/screen/cells.hpp"
#include "runtime/check/screen/object_screen.hpp"

namespace refcl::check::screen {

// `kIsOneCell` if that is all that each work-item accesses. Each function returns false after a doubt.
template <ScreenedObject::Kind kKind, bool kIsOneCell>
class ObjectScreen::Marker {
  using Kind = ScreenedObject::Kind;
  using Operation = abi::check::Operation;

 public:
  Marker(ObjectScreen& screen, AccessKind kind, const Extent& extent)
      : screen_(screen),
        object_(screen.object_),
        kind_(kind),
        extent_(extent),
        touched_(screen.touched(kind.operation)),
        shift_(object_.cell_shift),
        use_(use_of(kind, screen.group_.finds_unwritten)),
        reads_(kind.reads),
        tag_(object_.may_pun ? static_cast<unsigned>(kind.type) * abi::screen::kLargestGroup : 0),
        misalignment_((kind.alignment - 1U) | ((1U << shift_) - 1)),
        lowest_(object_.address),
        origin_(object_.origin) {
    const bool writes = kind.operation == Operation::write || kind.operation == Operation::atomic_write;
    if ((writes && !object_.may_write) || (kind.reads && !object_.may_read) || extent.size > object_.size) return;
    room_ = object_.size - extent.size + 1;
    if (!kIsOneCell) measure(extent);
  }

  [[gnu::always_inline]] bool lane(std::uint64_t address, std::uint16_t item) {
    if (!fits(address)) return false;
    item |= tag_;
    if (cells_ != 1) return runs(address, cells_, Items(item));
    for (std::uint64_t run = 0; run < count_; ++run) {
      const std::uint64_t cell = first_cell(address, run);
      const OneCell user{item, static_cast<unsigned>(cell % kBlock)};
      if (!mark(cell / kBlock, std::uint64_t{1} << user.cell, user)) return false;
    }
    return true;
  }

  // Some lane is active. `items` is null if other rows make the same access.
  [[gnu::always_inline]] bool row(std::uint64_t address, std::int64_t stride, std::uint64_t lanes,
                                  const std::uint16_t* items) {
    const int first = std::countr_zero(lanes);
    lanes >>= first;
    address += first * static_cast<std::uint64_t>(stride);
    if (items != nullptr) items += first;
    if (kKind == Kind::unwritten && !kIsOneCell && is_known(address, stride, lanes)) return true;
    if (stride == 0 && lanes != 1) return shared_lane(address);
    if (stride > 0 && stride <= kLongestStride && (stride & misalignment_) == 0) {
      const std::uint64_t last = std::bit_width(lanes) - 1;
      const std::uint64_t apart = static_cast<std::uint64_t>(stride) >> shift_;
      if (!fits(address) || !fits(address + last * stride)) return false;
      if (kKind == Kind::constant) return true;
      if (kKind != Kind::local && kIsOneCell && reads_) prefetch(address, last * stride);
      const bool is_anonymous = (!kHasRaces || items == nullptr) && lanes == low_bits(last + 1);
      if (is_anonymous && apart <= cells_) return runs(address, last * apart + cells_, ManyItems());
      if (apart == 1 && cells_ <= kLongestWindow) return consecutive(address, lanes, items);
      if (is_anonymous && cells_ == 1 && apart < kBlock) return periodic(address, apart, last * apart);
    }
    return each_lane(lanes, items, [&](unsigned lane) { return address + lane * static_cast<std::uint64_t>(stride); });
  }

  template <class AddressOf>
  [[gnu::always_inline]] bool each_lane(std::uint64_t lanes, const std::uint16_t* items, AddressOf address_of) {
    for (; lanes != 0; lanes &= lanes - 1) {
      const unsigned index = std::countr_zero(lanes);
      const bool has_items = kHasRaces && items != nullptr;
      if (!(has_items ? lane(address_of(index), items[index]) : shared_lane(address_of(index)))) return false;
    }
    return true;
  }

 private:
  static_assert(Backup::kBlockSize % (kLineSize * abi::check::ObjectUse::kLargestCell) == 0);

  static constexpr bool kHasRaces = kKind == Kind::written || kKind == Kind::local;
  // The cells that are marked at once.
  static constexpr std::uint64_t kBlock = kHasRaces ? kLineSize : CellSet::kWordSize;
  // Where lanes have more cells than this, it is faster to take one lane at a time.
  static constexpr std::uint64_t kLongestWindow = 16;
  // No row with this stride can wrap around.
  static constexpr std::int64_t kLongestStride = std::int64_t{1} << 32;

  // Atomic accesses do not race, but whether one finds a value depends on their order. So an atomic store to local
  // memory, which may be the first, counts as a plain one.
  static Use use_of(AccessKind kind, bool finds_unwritten) {
    if (kind.operation == Operation::read) return kRead;
    return kind.operation == Operation::write || (kKind == Kind::local && finds_unwritten && !kind.reads) ? kWritten
                                                                                                          : kAtomic;
  }

  [[gnu::always_inline]] void measure(const Extent& extent) {
    const auto signed_step = static_cast<std::uint64_t>(extent.step);
    const std::uint64_t step = extent.count == 1 ? 0 : extent.step < 0 ? -signed_step : signed_step;
    std::uint64_t reach = 0;
    const bool can_fit = !__builtin_mul_overflow(step, extent.count - 1, &reach) && reach < room_ &&
                         (step & misalignment_) == 0 && extent.size >> shift_ << shift_ == extent.size;
    room_ = can_fit ? room_ - reach : 0;
    if (extent.step < 0) {
      lowest_ += reach;
      origin_ += reach;
    }
    const bool is_dense = step <= extent.size;
    cells_ = (is_dense ? reach + extent.size : extent.size) >> shift_;
    step_ = step >> shift_;
    count_ = is_dense ? 1 : extent.count;
  }

  bool is_known(std::uint64_t address, std::int64_t stride, std::uint64_t lanes) {
    constexpr std::uint64_t kFewestBlocks = 16;
    return count_ + cells_ / kBlock >= kFewestBlocks &&
           !screen_.known_rows_.add({lanes, address, stride, extent_.size, extent_.step, extent_.count,
                                     std::bit_cast<std::uint32_t>(kind_)});
  }

  bool fits(std::uint64_t address) const { return address - lowest_ < room_ && (address & misalignment_) == 0; }
  std::uint64_t first_cell(std::uint64_t address, std::uint64_t run = 0) const {
    return ((address - origin_) >> shift_) + run * step_;
  }

  // Between the checks only one row's loads are under way, and on some processors masked ones fetch nothing ahead.
  static void prefetch(std::uint64_t address, std::uint64_t span) {
    constexpr std::uint64_t kAhead = 1024;
    constexpr std::uint64_t kCacheLine = 64;
    for (std::uint64_t offset = 0; offset <= span && span < kAhead; offset += kCacheLine)
      __builtin_prefetch(reinterpret_cast<const void*>(address + kAhead + offset));
  }

  [[gnu::always_inline]] bool shared_lane(std::uint64_t address) {
    if (!fits(address)) return false;
    const std::uint64_t cell = first_cell(address);
    return kIsOneCell ? mark(cell / kBlock, std::uint64_t{1} << cell % kBlock, ManyItems())
                      : runs(address, cells_, ManyItems());
  }

  template <class Users>
  [[gnu::always_inline]] bool runs(std::uint64_t address, std::uint64_t length, const Users& users) {
    for (std::uint64_t run = 0; run < count_ && kKind != Kind::constant; ++run) {
      std::uint64_t cell = first_cell(address, run);
      for (const std::uint64_t end = cell + length; cell < end;) {
        const std::uint64_t here = std::min(end - cell, kBlock - cell % kBlock);
        if (!mark(cell / kBlock, low_bits(here) << cell % kBlock, users)) return false;
        cell += here;
      }
    }
    return true;
  }

  // Lane n has the cells from the nth after the address.
  [[gnu::always_inline]] bool consecutive(std::uint64_t address, std::uint64_t lanes, const std::uint16_t* items) {
    for (std::uint64_t run = 0; run < count_; ++run) {
      for (std::uint64_t cell = 0; cell < cells_; ++cell) {
        if (!one_cell_each(first_cell(address, run) + cell, lanes, items)) return false;
      }
    }
    return true;
  }

  [[gnu::always_inline]] bool one_cell_each(std::uint64_t first, std::uint64_t lanes, const std::uint16_t* items) {
    const bool has_items = kHasRaces && items != nullptr;
    auto skipped = static_cast<int>(first % kBlock);
    int lane = -skipped;  // at the block's first cell
    for (std::uint64_t block = first / kBlock; lanes != 0; skipped = 0, lane += static_cast<int>(kBlock), ++block) {
      const std::uint64_t cells = lanes << skipped & low_bits(kBlock);
      if (cells != 0 &&
          !(has_items ? mark(block, cells, Items(items + lane).tagged(tag_)) : mark(block, cells, ManyItems())))
        return false;
      lanes = lanes >> 1 >> (kBlock - 1 - skipped);
    }
    return true;
  }

  // The last cell is `span` after the first, and each block between them has some.
  [[gnu::always_inline]] bool periodic(std::uint64_t address, std::uint64_t apart, std::uint64_t span) {
    for (std::uint64_t run = 0; run < count_; ++run) {
      std::uint64_t cell = first_cell(address, run);
      for (const std::uint64_t last = cell + span; cell <= last;) {
        const std::uint64_t block = cell / kBlock;
        const std::uint64_t cells =
            kEveryNthBit[apart] << cell % kBlock & low_bits(std::min(kBlock, last - block * kBlock + 1));
        if (!mark(block, cells, ManyItems())) return false;
        cell = block * kBlock + std::bit_width(cells) - 1 + apart;
      }
    }
    return true;
  }

  template <class Users>
  [[gnu::always_inline]] bool mark(std::uint64_t block, std::uint64_t cells, const Users& users) {
    if constexpr (kKind == Kind::constant) return true;
    if constexpr (kKind == Kind::unwritten) return mark_unwritten(block, cells);
    GroupState& group = screen_.group_;
    Line& line = kKind == Kind::local ? screen_.local_lines_[block] : group.global_lines.at(*object_.written, block);
    if (line.time != screen_.last_barrier_) {
      if (line.time < group.start) line.ever = {};
      line.recent = {};
      line.time = screen_.last_barrier_;
    }
    // A line does not tell through which of two aliases it was used, or by which atomic operation. A footprint does.
    const bool is_ambiguous = kKind == Kind::written && (object_.is_aliased || use_ == kAtomic);
    if (((cells & ~line.ever.by[use_]) != 0 || is_ambiguous) && !begin_use(line, block, cells)) return false;
    if ((cells & ~(line.recent.by[use_] & line.recent.shared)) == 0) return true;
    line.note(cells, users);
    line.recent.by[use_] |= cells;
    // Even the work-item that has written a pixel needs a fence before it reads that.
    const bool reads_image = kKind == Kind::written && object_.image != nullptr && use_ == kRead;
    return !line.recent.has_race() && !(reads_image && (cells & line.recent.by[kWritten]) != 0);
  }

  [[gnu::always_inline]] bool mark_unwritten(std::uint64_t block, std::uint64_t cells) {
    std::uint64_t& known = touched_.word(block);
    const std::uint64_t fresh = cells & ~known;
    known |= cells;
    return object_.states == nullptr || fresh == 0 || have_values(block, fresh);
  }

  // For the group's first use of some cells in this way. An aliased object needs values even where it is written,
  // because the checks of a loop keep their order only within one object.
  [[gnu::always_inline]] bool begin_use(Line& line, std::uint64_t block, Cells cells) {
    const Cells unused = cells & ~line.ever.any();
    if ((reads_ || use_ == kAtomic || object_.is_aliased) && unused != 0 && !have_values(block, unused)) return false;
    line.ever.by[use_] |= cells;
    if (kKind == Kind::local) return true;
    if (use_ != kRead) object_.written->backup.save(block * kLineSize << shift_, screen_.room_for_backup_);
    constexpr std::uint64_t kLines = CellSet::kWordSize / kLineSize;
    touched_.word(block / kLines) |= std::uint64_t{cells} << block % kLines * kLineSize;
    return true;
  }

  // Before the group began.
  bool have_values(std::uint64_t block, std::uint64_t cells) const {
    if (kKind == Kind::local) return !screen_.group_.finds_unwritten;
    return object_.states == nullptr || are_written(object_.states, shift_, block * kBlock, cells);
  }

  ObjectScreen& screen_;
  const ScreenedObject& object_;
  const AccessKind kind_;
  const Extent& extent_;
  CellSet& touched_;
  const unsigned shift_;
  const Use use_;
  const bool reads_;
  const std::uint16_t tag_;  // makes a work-item another user for each type, so that punning looks like a race
  const std::uint64_t misalignment_;
  // A work-item's address may be any of `room_` from the lowest, and none if the access is wrong wherever it is.
  std::uint64_t lowest_;
  std::uint64_t room_ = 0;
  // From that address, it accesses `count_` runs of cells, upwards. The first cell is 0 if the address is the origin.
  std::uint64_t origin_;
  std::uint64_t cells_ = 1;
  std::uint64_t step_ = 0;
  std::uint64_t count_ = 1;
};

}  // namespace refcl::check::screen
