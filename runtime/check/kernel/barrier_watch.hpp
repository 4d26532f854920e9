// Follows a work-group from one barrier to the next, and notices when its work-items do not all meet there.
//
// The scheduler lets a work-item leave a barrier only when all who can still come have arrived somewhere. So the
// first to leave closes the meeting, and whoever is missing from it has returned or waits elsewhere.
#pragma once

#include <vector>

#include "runtime/check/kernel/incident.hpp"

namespace refcl::check::kernel {

class BarrierWatch {
 public:
  BarrierWatch(Item capacity, unsigned sub_group_size);

  void begin_group(std::uint64_t group, Item size);

  void arrive(Item item, bool in_sub_group, SiteId site, std::uint32_t fences, std::uint64_t position) {
    Meeting& meeting = meeting_of(item, in_sub_group);
    const Arrival arrival{item, site, position};
    if (meeting.count++ == 0) {
      meeting.first = arrival;
      meeting.fences = fences;
    } else if (position != meeting.first.position && !meeting.stray) {
      meeting.stray = arrival;
    }
    meeting.fences &= fences;
    waits_in_[item] = &meeting;
  }

  // If this closes the meeting: the fences that all asked for. A divergence is added to `incidents`, unless null.
  std::optional<std::uint32_t> leave(Item item, Incidents* incidents) {
    if (waits_in_[item] == nullptr) return std::nullopt;
    return close(item, incidents);
  }

  // Returns how many asynchronous copies the work-item has come to, with this one.
  std::uint64_t count_copy(Item item, SiteId site);
  void end_group(Incidents* incidents) const;

 private:
  struct Arrival {
    Item item;
    SiteId site;
    std::uint64_t position;
  };

  struct Meeting {
    Item count = 0;
    std::uint32_t fences = 0;
    Arrival first = {};
    std::optional<Arrival> stray;
  };

  struct Copies {
    std::uint64_t count = 0;
    SiteId last_site = 0;
  };

  Meeting& meeting_of(Item item, bool in_sub_group) {
    return in_sub_group ? sub_groups_[item / sub_group_size_] : whole_;
  }
  std::uint32_t close(Item item, Incidents* incidents);
  Side side_of(const Arrival& arrival) const { return {arrival.site, {group_, arrival.item}}; }

  const unsigned sub_group_size_;
  std::uint64_t group_ = 0;
  Item size_ = 0;
  Meeting whole_;
  std::vector<Meeting> sub_groups_;
  std::vector<Meeting*> waits_in_;  // by work-item; null once the meeting is closed
  std::vector<Copies> copies_;      // likewise; empty until the group starts one
};

}  // namespace refcl::check::kernel
