#include "runtime/check/kernel/barrier_watch.hpp"

#include <span>
#include <utility>

namespace refcl::check::kernel {

BarrierWatch::BarrierWatch(Item capacity, unsigned sub_group_size)
    : sub_group_size_(sub_group_size), sub_groups_(capacity / sub_group_size + 1), waits_in_(capacity) {}

void BarrierWatch::begin_group(std::uint64_t group, Item size) {
  group_ = group;
  size_ = size;
  copies_.clear();
}

std::uint32_t BarrierWatch::close(Item item, Incidents* incidents) {
  Meeting* const open = waits_in_[item];
  const Item first = open == &whole_ ? 0 : item - item % sub_group_size_;
  const std::span team(&waits_in_[first], open == &whole_ ? size_ : std::min(sub_group_size_, size_ - first));
  const Meeting meeting = std::exchange(*open, {});

  if (incidents != nullptr && meeting.stray) {
    const Fault fault = meeting.stray->site != meeting.first.site ? Fault::different_waits : Fault::different_paths;
    incidents->add({.fault = fault, .side = side_of(meeting.first), .other = side_of(*meeting.stray)});
  } else if (incidents != nullptr && meeting.count != team.size()) {
    const auto missing = std::ranges::find_if(team, [&](const Meeting* other) { return other != open; });
    incidents->add({.fault = Fault::some_do_not_arrive,
                    .side = side_of(meeting.first),
                    .offset = meeting.count,
                    .size = team.size(),
                    .other = {.actor = {group_, static_cast<Item>(first + (missing - team.begin()))}}});
  }
  std::ranges::replace(team, open, nullptr);
  return meeting.fences;
}

std::uint64_t BarrierWatch::count_copy(Item item, SiteId site) {
  copies_.resize(size_);
  copies_[item].last_site = site;
  return ++copies_[item].count;
}

void BarrierWatch::end_group(Incidents* incidents) const {
  if (incidents == nullptr || copies_.empty()) return;
  const auto most = std::ranges::max_element(copies_, {}, &Copies::count);
  const auto fewest = std::ranges::min_element(copies_, {}, &Copies::count);
  if (most->count == fewest->count) return;
  incidents->add({.fault = Fault::some_do_not_arrive,
                  .side = {most->last_site, {group_, static_cast<Item>(most - copies_.begin())}},
                  .offset = static_cast<std::uint64_t>(std::ranges::count(copies_, most->count, &Copies::count)),
                  .size = size_,
                  .other = {.actor = {group_, static_cast<Item>(fewest - copies_.begin())}}});
}

}  // namespace refcl::check::kernel
