#include "runtime/check/kernel/group_order.hpp"

namespace refcl::check::kernel {
namespace {

constexpr std::uint64_t kForever = UINT64_MAX;
constexpr int kGlobal = static_cast<int>(Fenced::global);

std::uint32_t saturate(std::uint64_t time) { return std::min<std::uint64_t>(time, UINT32_MAX); }

Locations only(std::size_t location) { return location < kLocationCount ? Locations{1} << location : 0; }

std::size_t home_of(std::uint64_t address) { return address / sizeof(std::uint32_t) % kLocationCount; }

Released join(Released mark, std::uint32_t before, Locations at) {
  return {std::max(mark.before, before), mark.at | at};
}

// Only the thread that runs its group writes a mark. The program's own atomic operation then publishes it.
void join(std::atomic<Released>& mark, std::uint32_t before, Locations at) {
  mark.store(join(mark.load(std::memory_order_relaxed), before, at), std::memory_order_release);
}

bool covers(Released mark, std::uint32_t time, Locations acquired) {
  return time < mark.before && (mark.at & acquired) != 0;
}

bool covers(const std::atomic<Released>* mark, std::uint32_t time, Locations acquired) {
  return mark != nullptr && covers(mark->load(std::memory_order_acquire), time, acquired);
}

void set_fenced(std::array<Record, 3>& times, std::uint32_t fences, Record time) {
  for (std::size_t space = 0; space < times.size(); ++space) {
    if ((fences >> space & 1) != 0) times[space] = time;
  }
}

}  // namespace

LaunchOrder::LaunchOrder(std::uint64_t group_count, std::uint64_t group_capacity)
    : capacity_(group_capacity), by_group_(group_count), by_item_(group_count * group_capacity) {}

std::size_t LaunchOrder::find_location(std::uint64_t address) const {
  for (std::size_t probe = 0; probe < kLocationCount; ++probe) {
    const std::size_t location = (home_of(address) + probe) % kLocationCount;
    const std::uint64_t known = addresses_[location].load(std::memory_order_acquire);
    if (known == address) return location;
    if (known == 0) return kLocationCount;
  }
  return home_of(address);
}

std::size_t LaunchOrder::add_location(std::uint64_t address) {
  for (std::size_t probe = 0; probe < kLocationCount; ++probe) {
    const std::size_t location = (home_of(address) + probe) % kLocationCount;
    std::uint64_t known = addresses_[location].load(std::memory_order_acquire);
    if (known == 0 && addresses_[location].compare_exchange_strong(known, address)) return location;
    if (known == address) return location;
  }
  return home_of(address);
}

bool LaunchOrder::is_released(Actor actor, std::uint32_t time) const {
  return covers(by_item_.find(actor.group * capacity_ + actor.item), time, ~Locations{0}) ||
         covers(by_group_.find(actor.group), time, ~Locations{0});
}

GroupOrder::GroupOrder(LaunchOrder& launch, const RecordFormat& format, unsigned sub_group_size)
    : launch_(launch), format_(format), sub_group_size_(sub_group_size) {}

void GroupOrder::begin_group(std::uint64_t group, Item size) {
  group_ = group;
  size_ = size;
  now_ = 0;
  fenced_ = {};
  copies_.clear();
  awaited_steps_.clear();
  last_steps_.clear();
  has_plain_access_ = false;
  synchronizes_ = false;
  advance();
}

// Once the clock has run out, all within the group counts as ordered.
std::uint64_t GroupOrder::advance() {
  if (now_ + 1 >= format_.last_time()) {
    fenced_.fill(kForever);
    return kForever;
  }
  when_ = format_.when(group_, ++now_);
  return now_;
}

GroupOrder::ItemState& GroupOrder::state_of(Item item) {
  if (!synchronizes_) {
    items_.assign(size_, {});
    carried_ = {};
    synchronizes_ = true;
  }
  return items_[item];
}

std::span<GroupOrder::ItemState> GroupOrder::sub_group_of(Item item) {
  const Item first = item - item % sub_group_size_;
  return {&state_of(first), std::min(sub_group_size_, size_ - first)};
}

// The members share what they have acquired. A fence before a barrier does for the barrier's own flag.
void GroupOrder::meet(std::span<ItemState> team, std::uint32_t& fences) {
  Locations acquired = 0;
  for (const ItemState& member : team) {
    acquired |= member.acquired;
    fences |= member.fences;
  }
  for (ItemState& member : team) member.acquired = acquired;
}

void GroupOrder::pass_barrier(std::uint32_t fences) {
  if (synchronizes_) {
    meet(items_, fences);
    for (ItemState& member : items_) member.fences = 0;
  }
  set_fenced(fenced_, fences, format_.start_of(advance()));
}

void GroupOrder::pass_sub_group_barrier(Item member, std::uint32_t fences) {
  if (fences == 0 && !synchronizes_) return;
  const std::span<ItemState> team = sub_group_of(member);
  meet(team, fences);
  if (fences == 0) return;
  const Record time = format_.start_of(advance());
  for (ItemState& state : team) set_fenced(state.sub_group_fenced, fences, time);
}

void GroupOrder::arrive_at_step(Item item, std::uint32_t position) {
  last_steps_.resize(sub_group_id(size_ - 1) + 1);
  awaited_steps_.resize(size_);
  awaited_steps_[item] = position;
}

// The first to leave passes the step for all of its sub-group that wait there.
void GroupOrder::leave_step(Item item) {
  const std::uint32_t position = item < awaited_steps_.size() ? awaited_steps_[item] : 0;
  if (position == 0) return;
  const Item first = sub_group_id(item) * sub_group_size_;
  LockSteps::Lanes lanes;
  for (Item lane = 0; lane < std::min(sub_group_size_, size_ - first); ++lane) {
    lanes[lane] = awaited_steps_[first + lane] == position;
    if (lanes[lane]) awaited_steps_[first + lane] = 0;
  }
  last_steps_[sub_group_id(item)].add(lanes, format_.start_of(advance()));
}

bool GroupOrder::is_before_in_lock_step(Record earlier, Record now, Fenced space) const {
  const Item sub_group = sub_group_id(format_.item(now));
  return !last_steps_.empty() && space != Fenced::image && ((earlier | now) & kAsyncBit) == 0 &&
         format_.same_group(earlier, now) && sub_group_id(format_.item(earlier)) == sub_group &&
         last_steps_[sub_group].have_met_since(earlier, format_.item(earlier) % sub_group_size_,
                                               format_.item(now) % sub_group_size_);
}

// The copy's accesses follow at once, and are told from those of other copies by their time.
void GroupOrder::start_copy(std::uint64_t event) {
  if (advance() != kForever) copies_.push_back({now_, event});
}

void GroupOrder::finish_copies(std::span<const std::uint64_t> events) {
  std::erase_if(copies_, [&](const Copy& copy) { return std::ranges::count(events, copy.event) != 0; });
}

// A copy is made by no work-item in particular, at any time until it has been waited for.
bool GroupOrder::is_before_around_copy(Record earlier, Record now) const {
  if ((earlier & kAsyncBit) == 0) return size_ == 1;
  if ((now & kAsyncBit) != 0 && format_.time(earlier) == format_.time(now)) return true;
  return std::ranges::count(copies_, format_.time(earlier), &Copy::time) == 0;
}

void GroupOrder::fence(Item item, std::uint32_t fences, Reach releases, Reach acquires) {
  ItemState& state = state_of(item);
  const bool is_global = (fences & abi::check::kGlobalFence) != 0;
  if (acquires != Reach::none) state.acquired |= state.seen_in_group;
  if (acquires == Reach::launch && is_global) state.acquired |= state.seen_in_launch;
  if (releases == Reach::none || fences == 0) return;
  state.fences |= fences;
  state.fenced_in_group = saturate(advance());
  if (releases == Reach::launch && is_global) state.fenced_in_launch = state.fenced_in_group;
}

void GroupOrder::publish(Item item, std::uint32_t before, Locations at, bool to_launch) {
  if (before == 0) return;
  items_[item].released = join(items_[item].released, before, at);
  if (to_launch && has_plain_access_) join(launch_.by_item_[group_ * launch_.capacity_ + item], before, at);
}

bool GroupOrder::release(Item item, std::uint64_t address, bool is_local, Reach reach) {
  const bool follows_barrier = reach == Reach::legacy && !is_local && fenced_[kGlobal] != 0;
  const bool is_relaxed = reach == Reach::none || reach == Reach::legacy;
  if (is_relaxed && !follows_barrier && (!synchronizes_ || items_[item].fenced_in_group == 0)) return false;

  const ItemState& state = state_of(item);
  const std::uint32_t in_group = is_relaxed ? state.fenced_in_group : saturate(advance());
  const std::uint32_t in_launch = is_local ? 0 : reach == Reach::launch ? in_group : state.fenced_in_launch;
  const bool to_launch = in_launch != 0 || follows_barrier;
  const std::size_t location = launch_.add_location(address);
  const Locations at = only(location);

  publish(item, in_group, at, false);
  publish(item, in_launch, at, true);
  // What barriers have ordered before this work-item is released with its own accesses.
  if (state.sub_group_fenced != Times{}) {
    const std::uint32_t before =
        format_.time(to_launch ? state.sub_group_fenced[kGlobal] : std::ranges::max(state.sub_group_fenced));
    for (const ItemState& member : sub_group_of(item)) publish(&member - items_.data(), before, at, to_launch);
  }
  carried_[location] |= state.acquired | at;
  if (!to_launch) return false;
  if (has_plain_access_) join(launch_.by_group_[group_], format_.time(fenced_[kGlobal]), at);
  std::atomic<Locations>& carried = launch_.carried_[location];
  if (((state.acquired | at) & ~carried.load(std::memory_order_acquire)) != 0) carried.fetch_or(state.acquired | at);
  return true;
}

void GroupOrder::acquire(Item item, std::uint64_t address, bool is_local, Reach reach) {
  const std::size_t location = launch_.find_location(address);
  if (location == kLocationCount) return;
  ItemState& state = state_of(item);
  state.seen_in_group |= carried_[location];
  const Locations in_launch = is_local ? 0 : launch_.carried_[location].load(std::memory_order_acquire);
  state.seen_in_launch |= in_launch;
  if (reach != Reach::none) state.acquired |= carried_[location];
  if (reach == Reach::launch || reach == Reach::legacy) state.acquired |= in_launch;
}

bool GroupOrder::is_synchronized(Record earlier, Item item, Fenced space, std::uint64_t address) const {
  const ItemState& state = items_[item];
  const auto [group, other] = format_.actor(earlier);
  const std::uint32_t time = format_.time(earlier);
  if (group == group_ && earlier < state.sub_group_fenced[static_cast<int>(space)] &&
      sub_group_id(other) == sub_group_id(item)) {
    return true;
  }
  if (state.acquired == 0) return false;
  if (is_atomic(operation_of(earlier))) {
    // Whoever has acquired at a location comes after the operations there, of which `address` may be the upper half.
    const Locations here = only(launch_.find_location(address & ~std::uint64_t{3})) |
                           only(launch_.find_location(address & ~std::uint64_t{7}));
    if ((state.acquired & here) != 0) return true;
  }
  if (group == group_) return covers(items_[other].released, time, state.acquired);
  return covers(launch_.by_item_.find(group * launch_.capacity_ + other), time, state.acquired) ||
         covers(launch_.by_group_.find(group), time, state.acquired);
}

}  // namespace refcl::check::kernel
