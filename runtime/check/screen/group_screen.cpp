// No exception can pass through a kernel, so the screen stops one with a long jump. The frames that it leaves are the
// kernel's and its scheduler's, which own nothing.
#include "runtime/check/screen/group_screen.hpp"

#include <bit>
#include <utility>

#include "runtime/check/kernel/image_rules.hpp"
#include "runtime/check/kernel/pixels.hpp"

namespace refcl::check::screen {

using abi::check::Operation;
using abi::check::Rule;
using abi::screen::Meeting;

GroupScreen::GroupScreen(const ScreenedObjects& objects, unsigned sub_group_size, FindingKinds kinds,
                         std::atomic<bool>& is_stopped)
    : objects_(objects), sub_group_size_(sub_group_size), is_stopped_(is_stopped) {
  state_.finds_unwritten = kinds.has(FindingKind::uninitialized);
}

// NOLINTBEGIN(modernize-avoid-setjmp-longjmp)
void GroupScreen::run(const compiler::KernelCode& code, const abi::Launch& launch, abi::GroupRange range) noexcept {
  range.screen = this;
  group_ = nullptr;
  if (setjmp(exit_) == 0) return code.run(launch, range);
  if (range.running != nullptr) *range.running = nullptr;
}

void GroupScreen::stop() noexcept {
  is_stopped_.store(true, std::memory_order_relaxed);
  std::longjmp(exit_, 1);
}
// NOLINTEND(modernize-avoid-setjmp-longjmp)

template <class Test>
[[gnu::always_inline]] inline void GroupScreen::require(Test test) noexcept {
  try {
    if (!is_stopped_.load(std::memory_order_relaxed) && test()) return;
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the exact checker tells if it lacks memory too
  }
  stop();
}

// Local memory may be elsewhere for each range.
void GroupScreen::place_objects(const refcl_group& group) {
  screens_.reserve(objects_.all().size());
  for (std::size_t id = 0; id < objects_.all().size(); ++id) {
    if (id == screens_.size()) screens_.emplace_back(objects_.all()[id], state_);
    screens_[id].place(objects_.all()[id], group);
  }
}

void GroupScreen::begin_group(const refcl_group& group) noexcept {
  require([&] {
    if (std::exchange(group_, &group) == nullptr) place_objects(group);
    group_size_ = group.local_size[0] * group.local_size[1] * group.local_size[2];
    state_.last_barrier.fill(state_.start = ++time_);
    state_.global_lines.clear();
    return true;
  });
}

void GroupScreen::end_group() noexcept {
  require([&] { return open_meetings_ == 0 && state_.global_lines.claim(); });
}

void GroupScreen::access(Item item, ObjectId id, std::uint32_t kind, std::uint64_t address, std::uint64_t size,
                         std::int64_t step, std::uint64_t count) noexcept {
  require([&] {
    return id < screens_.size() &&
           screens_[id].access(item, std::bit_cast<AccessKind>(kind), address, {size, step, count});
  });
}

void GroupScreen::access_rows(ObjectId id, std::uint32_t kind, const TileAccess* tile) noexcept {
  if (tile->lanes.active == 0) return;
  require([&] { return id < screens_.size() && screens_[id].access_rows(std::bit_cast<AccessKind>(kind), *tile); });
}

void GroupScreen::scatter(ObjectId id, std::uint32_t kind, const TileAccess* tile) noexcept {
  if (tile->lanes.active == 0) return;
  require([&] { return id < screens_.size() && screens_[id].scatter(std::bit_cast<AccessKind>(kind), *tile); });
}

// Two arguments that are one image cannot be told apart, so the first takes all, as in the exact checker.
void GroupScreen::access_pixel(Item item, Operation operation, const refcl_image* image, abi::check::Color color,
                               std::uint32_t sampler, double x, double y, double z) noexcept {
  require([&] {
    const auto screen = std::ranges::find_if(screens_, [&](const ObjectScreen& other) {
      return other.object().image != nullptr && other.object().image->kernel_argument() == image;
    });
    const bool reads = operation == Operation::read;
    if (screen == screens_.end() ||
        (reads ? kernel::misuse_in_read(*image, color, sampler) : kernel::misuse_in_write(*image, color))) {
      return false;
    }
    const kernel::Pixels pixels(screen->object().image->geometry(), sampler, {x, y, z});
    const AccessKind kind{operation, reads, false, true, false, abi::check::AccessType::any, 1};
    return !pixels.is_undefined() && std::ranges::all_of(pixels.offsets(), [&](std::size_t offset) {
      return screen->access(item, kind, screen->object().address + offset, {image->layout.size, 0, 1});
    });
  });
}

abi::screen::Item GroupScreen::size_of_sub_group(Item item) const {
  return std::min<Item>(sub_group_size_, group_size_ - (item - item % sub_group_size_));
}

// The last to arrive has made its accesses, and no work-item makes any more until all go on. A sub-group's barrier
// orders nothing here, so a kernel that relies on one is left to the exact checker.
bool GroupScreen::add_arrivals(Item item, Item count, Meeting meeting, std::uint64_t value) {
  if (arrivals_.size() <= meeting.slot) arrivals_.resize(meeting.slot + 1);
  std::vector<Arrivals>& teams = arrivals_[meeting.slot];
  const std::size_t team = meeting.is_of_sub_group ? 1 + item / sub_group_size_ : 0;
  if (teams.size() <= team) teams.resize(team + 1);
  Arrivals& arrivals = teams[team];
  if (arrivals.count == 0) {
    arrivals = {.fences = meeting.fences, .value = value};
    ++open_meetings_;
  }
  if (value != arrivals.value || meeting.fences != arrivals.fences) return false;
  arrivals.count += count;
  if (arrivals.count < (meeting.is_of_sub_group ? size_of_sub_group(item) : group_size_)) return true;
  arrivals.count = 0;
  --open_meetings_;
  ++time_;
  for (unsigned bit = 0; bit < state_.last_barrier.size() && !meeting.is_of_sub_group; ++bit) {
    if ((meeting.fences >> bit & 1) != 0) state_.last_barrier[bit] = time_;
  }
  return true;
}

void GroupScreen::arrive(Item item, std::uint32_t meeting, std::uint64_t value) noexcept {
  require([&] { return add_arrivals(item, 1, std::bit_cast<Meeting>(meeting), value); });
}

void GroupScreen::arrive_together(const abi::screen::Lanes* lanes, std::uint32_t meeting,
                                  std::uint64_t value) noexcept {
  if (lanes->active == 0) return;
  const auto place = std::bit_cast<Meeting>(meeting);
  require([&] {
    if (!place.is_of_sub_group) return add_arrivals(0, std::popcount(lanes->active), place, value);
    for (std::uint64_t left = lanes->active; left != 0;) {
      const Item item = lanes->items()[std::countr_zero(left)];
      const Item first = item - item % sub_group_size_;
      Item count = 0;
      for (; left != 0 && lanes->items()[std::countr_zero(left)] - first < sub_group_size_; left &= left - 1) ++count;
      if (!add_arrivals(item, count, place, value)) return false;
    }
    return true;
  });
}

void GroupScreen::check_argument(Item item, Rule rule, std::uint64_t value) noexcept {
  const auto is_within = [&](std::uint64_t begin, std::uint64_t end) { return value - begin <= end - begin; };
  require([&] {
    if (always_obeys(rule, value)) return true;
    if (rule <= Rule::local_id_z) return value < group_->local_size[static_cast<unsigned>(rule)];
    if (rule == Rule::sub_group_local_id) return value < size_of_sub_group(item);
    if (rule == Rule::cluster_size) return std::has_single_bit(value) && value <= sub_group_size_;
    return rule == Rule::atomic_object && !is_within(group_->stack_begin, group_->stack_end) &&
           !is_within(group_->private_memory, group_->private_end);
  });
}

}  // namespace refcl::check::screen
