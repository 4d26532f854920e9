// An access in 64 bits: who made it, where in the program, and when in the life of its work-group.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "compiler/abi/check.hpp"
#include "compiler/abi/check_tables.hpp"
#include "runtime/check/kernel/actor.hpp"

namespace refcl::check::kernel {

using abi::check::Item;
using abi::check::Operation;
using abi::check::SiteId;

// Zero is no access, since a group's time starts at 1.
using Record = std::uint64_t;

inline constexpr Record kOperationBits = 3;
inline constexpr Record kAsyncBit = 4;
inline constexpr Record kMixedBit = 8;   // a write, by a work-item that meanwhile also read or wrote another value
inline constexpr Record kSeedBit = 8;    // a read that only seeds a compare-and-swap loop
inline constexpr Record kNarrowBit = 8;  // an atomic operation whose scope is no wider than its work-group

inline Operation operation_of(Record record) { return static_cast<Operation>(record & kOperationBits); }
constexpr bool is_atomic(Operation operation) {
  return operation == Operation::atomic_read || operation == Operation::atomic_write;
}
constexpr bool changes(Operation operation) {
  return operation == Operation::write || operation == Operation::atomic_write;
}

// The other fields are as wide as one launch needs: from the lowest, the site, the item, the group and the time.
class RecordFormat {
 public:
  RecordFormat(std::uint64_t site_count, std::uint64_t group_capacity, std::uint64_t group_count)
      : item_shift_(kSiteShift + std::bit_width(site_count)),
        group_shift_(item_shift_ + std::bit_width(group_capacity - 1)),
        // A launch with more groups than fit would run for days.
        time_shift_(std::clamp<unsigned>(group_shift_ + std::bit_width(group_count - 1), 32, 60)),
        item_mask_(below(group_shift_) & ~below(item_shift_)),
        group_mask_(below(time_shift_) & ~below(group_shift_)) {}

  std::uint32_t last_time() const { return ~Record{0} >> time_shift_; }

  static Record what(SiteId id, const abi::check::Site& site) {
    return Record{id} << kSiteShift | (site.is_async ? kAsyncBit : 0) | (site.is_seed ? kSeedBit : 0) |
           static_cast<Record>(site.operation);
  }
  Record who(Item item) const { return Record{item} << item_shift_; }
  Record when(std::uint64_t group, std::uint32_t time) const {
    return (group << group_shift_ & below(time_shift_)) | Record{time} << time_shift_;
  }

  // All that happened earlier in its group is less than this.
  Record start_of(std::uint64_t time) const { return time <= last_time() ? time << time_shift_ : ~Record{0}; }

  SiteId site(Record record) const { return (record & below(item_shift_)) >> kSiteShift; }
  Item item(Record record) const { return (record & item_mask_) >> item_shift_; }
  Actor actor(Record record) const { return {(record & group_mask_) >> group_shift_, item(record)}; }
  std::uint32_t time(Record record) const { return record >> time_shift_; }

  bool same_group(Record one, Record other) const { return ((one ^ other) & group_mask_) == 0; }
  bool same_item(Record one, Record other) const { return ((one ^ other) & item_mask_) == 0; }
  bool same_actor_and_time(Record one, Record other) const { return (one ^ other) >> item_shift_ == 0; }

 private:
  static constexpr unsigned kSiteShift = 4;

  static Record below(unsigned shift) { return (Record{1} << shift) - 1; }

  unsigned item_shift_;
  unsigned group_shift_;
  unsigned time_shift_;
  Record item_mask_;
  Record group_mask_;
};

}  // namespace refcl::check::kernel
