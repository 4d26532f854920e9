// Which earlier accesses the memory model orders before a work-item's next one.
//
// Each group has a clock, which every barrier and release advances. An access is ordered after what came before the
// last barrier with the fence flag of its address space. That part is exact.
//
// Release and acquire are tracked by location. A release marks all that the work-item has done so far as released at
// that location, and a work-item that has acquired at a location is ordered after all that is so marked. This can
// only err towards order, and needs no clock for each pair of work-items.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "runtime/check/kernel/access_record.hpp"
#include "runtime/check/kernel/lock_steps.hpp"
#include "runtime/check/kernel/sparse_array.hpp"

namespace refcl::check::kernel {

using abi::check::Reach;

// In the order of the bits of abi::check::Fence.
enum class Fenced : std::uint8_t { local, global, image };

// A set of atomic objects. Beyond the first 32 of a launch, they share bits.
using Locations = std::uint32_t;
inline constexpr std::size_t kLocationCount = 32;

// The accesses before that time are released at those locations.
struct alignas(8) Released {
  std::uint32_t before = 0;
  Locations at = 0;
};

// What the groups of a launch know of each other. Thread-safe.
class LaunchOrder {
 public:
  LaunchOrder(std::uint64_t group_count, std::uint64_t group_capacity);

  // Whether what the work-item did at that time has been released beyond its group, at any location.
  bool is_released(Actor actor, std::uint32_t time) const;

 private:
  friend class GroupOrder;
  using Marks = SparseArray<std::atomic<Released>, 4096>;

  // kLocationCount if nothing was ever released there.
  std::size_t find_location(std::uint64_t address) const;
  std::size_t add_location(std::uint64_t address);

  const std::uint64_t capacity_;
  std::array<std::atomic<std::uint64_t>, kLocationCount> addresses_ = {};
  std::array<std::atomic<Locations>, kLocationCount> carried_ = {};  // what an acquire there comes to know
  Marks by_group_;
  Marks by_item_;
};

class GroupOrder {
 public:
  GroupOrder(LaunchOrder& launch, const RecordFormat& format, unsigned sub_group_size);

  void begin_group(std::uint64_t group, Item size);

  const RecordFormat& format() const { return format_; }
  Record record(Record what, Item item) const { return what | format_.who(item) | when_; }
  void note_plain_access() { has_plain_access_ = true; }

  // Whether a barrier lies between a record of this group's and all that the group will do.
  bool is_behind_barrier(Record record, Fenced space) const {
    return (record & kAsyncBit) == 0 && record < fenced_[static_cast<int>(space)];
  }

  // `address` is that of the bytes that both touch.
  bool is_before(Record earlier, Record now, Fenced space, std::uint64_t address) const {
    if (format_.same_group(earlier, now)) {
      if (is_behind_barrier(earlier, space)) return true;
      if (((earlier | now) & kAsyncBit) != 0) return is_before_around_copy(earlier, now);
      if (format_.same_item(earlier, now)) return true;
    }
    return synchronizes_ && is_synchronized(earlier, format_.item(now), space, address);
  }

  // For two accesses that are ordered: whether that may be owed to an acquire.
  bool needs_acquire(Record earlier, Record now, Fenced space) const {
    if (!synchronizes_ || items_[format_.item(now)].acquired == 0) return false;
    return !format_.same_group(earlier, now) ||
           (!format_.same_item(earlier, now) && !is_behind_barrier(earlier, space) && (earlier & kAsyncBit) == 0);
  }

  // Whether `other` is farther from `one` than `known` is. The farther, the less can order both before a third.
  bool is_farther(Record one, Record other, Record known) const {
    if (!format_.same_group(one, known)) return false;
    if (!format_.same_group(one, other)) return true;
    const Item sub_group = sub_group_id(format_.item(one));
    return sub_group_id(format_.item(known)) == sub_group && sub_group_id(format_.item(other)) != sub_group;
  }

  // When all have arrived.
  void pass_barrier(std::uint32_t fences);
  void pass_sub_group_barrier(Item member, std::uint32_t fences);

  // Lock step orders no accesses for the memory model. It is tracked only to tell which races it prevents.
  void arrive_at_step(Item item, std::uint32_t position);
  void leave_step(Item item);
  bool is_before_in_lock_step(Record earlier, Record now, Fenced space) const;

  void start_copy(std::uint64_t event);
  void finish_copies(std::span<const std::uint64_t> events);

  // Returns whether it reaches beyond the group.
  bool release(Item item, std::uint64_t address, bool is_local, Reach reach);
  void acquire(Item item, std::uint64_t address, bool is_local, Reach reach);
  void fence(Item item, std::uint32_t fences, Reach releases, Reach acquires);

 private:
  using Times = std::array<Record, 3>;  // by Fenced, each as RecordFormat::start_of

  struct ItemState {
    Locations acquired = 0;
    Locations seen_in_group = 0;  // by relaxed reads, which a fence turns into acquires
    Locations seen_in_launch = 0;
    std::uint32_t fenced_in_group = 0;  // the times of its last release fences
    std::uint32_t fenced_in_launch = 0;
    std::uint32_t fences = 0;  // the flags of those since the last barrier
    Released released;
    Times sub_group_fenced = {};
  };

  struct Copy {
    std::uint32_t time;
    std::uint64_t event;
  };

  // Multiplying is exact for groups of under 65536, and much faster than dividing.
  Item sub_group_id(Item item) const { return item * sub_group_reciprocal_ >> 32; }
  std::uint64_t advance();
  ItemState& state_of(Item item);
  std::span<ItemState> sub_group_of(Item item);
  void meet(std::span<ItemState> team, std::uint32_t& fences);
  void publish(Item item, std::uint32_t before, Locations at, bool to_launch);
  bool is_before_around_copy(Record earlier, Record now) const;
  bool is_synchronized(Record earlier, Item item, Fenced space, std::uint64_t address) const;

  LaunchOrder& launch_;
  const RecordFormat format_;
  const unsigned sub_group_size_;
  const std::uint64_t sub_group_reciprocal_ = (std::uint64_t{1} << 32) / sub_group_size_ + 1;

  std::uint64_t group_ = 0;
  Item size_ = 0;
  std::uint32_t now_ = 0;
  Record when_ = 0;
  Times fenced_ = {};
  std::vector<Copy> copies_;  // that have not been waited for
  bool has_plain_access_ = false;

  // These are empty until the group comes to a step of lock step.
  std::vector<std::uint32_t> awaited_steps_;  // by work-item: the step's position, or 0 once that has been passed
  std::vector<LockSteps> last_steps_;         // by sub-group

  // These count only once the group has used more than work-group barriers.
  bool synchronizes_ = false;
  std::vector<ItemState> items_;
  std::array<Locations, kLocationCount> carried_ = {};
};

}  // namespace refcl::check::kernel
