#include "runtime/check/kernel/group_checker.hpp"

#include <cstring>

namespace refcl::check::kernel {
namespace {

using abi::check::kDerived;
using abi::check::kWritten;
using abi::check::Space;

// A kernel that has had this many incidents may never end, so they are not kept until it does.
constexpr std::uint64_t kRunawayCount = std::uint64_t{1} << 26;

constexpr auto kRead = static_cast<std::size_t>(Operation::read);

// No allocation is this near to a null pointer.
constexpr std::uint64_t kNullPage = 1 << 16;

bool is_within(std::uint64_t address, std::uint64_t begin, std::uint64_t end) { return address - begin <= end - begin; }

}  // namespace

GroupChecker::GroupChecker(CheckedLaunch& launch)
    : launch_(launch), sites_(launch.tables.sites.data()), barriers_(launch.capacity, launch.tables.sub_group_size) {
  if (launch.order) order_.emplace(*launch.order, launch.format, launch.tables.sub_group_size);
  objects_.reserve(launch.subjects().size());
  watched_.reserve(launch.subjects().size());
  for (const Subject& subject : launch.subjects()) {
    objects_.push_back({.base = subject.address, .size = subject.size, .id = objects_.size()});
    watched_.push_back(watch(subject));
  }
}

GroupChecker::Watched GroupChecker::watch(const Subject& subject) const {
  const bool checks_flags = launch_.kinds.has(FindingKind::access_flags);
  return {.subject = &subject,
          .shadow_offset = subject.shadow_offset,
          .states = subject.states,
          .history = subject.history,
          .space = subject.kind == Subject::Kind::image ? Fenced::image : Fenced::global,
          .forbidding_flags = checks_flags ? subject.flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY) : 0,
          .touched = subject.touched};
}

// All local objects share one shadow.
void GroupChecker::place_local_memory(const refcl_group& group) {
  for (Object& object : objects_) {
    const Subject& subject = *watched_[object.id].subject;
    if (subject.space != Space::local) continue;
    object.base += subject.kind == Subject::Kind::variable ? group.local_variables : group.local_arguments;
  }
  guarded([&] {
    const std::size_t size = group.local_end - group.local_variables;
    if (launch_.kinds.has(FindingKind::uninitialized)) local_states_.resize(size);
    if (order_ && size != 0) local_history_.emplace(reinterpret_cast<std::byte*>(group.local_variables), size);
  });
  for (const Object& object : objects_) {
    Watched& watched = watched_[object.id];
    if (watched.subject->space != Space::local) continue;
    watched.shadow_offset = object.base - group.local_variables;
    watched.states = local_states_.empty() ? nullptr : local_states_.data();
    watched.history = local_history_ ? &*local_history_ : nullptr;
    watched.space = Fenced::local;
  }
}

const abi::check::Object* GroupChecker::begin_group(const refcl_group& group) noexcept {
  if (group_ == nullptr) place_local_memory(group);
  group_ = &group;
  group_index_ = (group.id[2] * group.group_count[1] + group.id[1]) * group.group_count[0] + group.id[0];
  const Item size = group.local_size[0] * group.local_size[1] * group.local_size[2];
  std::ranges::fill(local_states_, abi::check::kUnwritten);
  if (local_history_) local_history_->clear();
  if (order_) order_->begin_group(group_index_, size);
  barriers_.begin_group(group_index_, size);
  return objects_.data();
}

void GroupChecker::end_group() noexcept {
  guarded([&] { barriers_.end_group(divergences()); });
}

void GroupChecker::finish() {
  for (const Watched& watched : watched_) {
    for (std::size_t operation = 0; operation < watched.runs.size(); ++operation) {
      if (TouchedBytes* touched = watched.touched[operation]) touched->add(watched.runs[operation]);
    }
  }
  launch_.add(incidents_);
  if (is_starved_) throw std::bad_alloc();
}

// Where objects overlap, the pointer gets the benefit of the doubt. One past an object's end still points to it.
const abi::check::Object* GroupChecker::find_listed(std::uint64_t address) const {
  const auto merit = [&](const Object& object) {
    return std::tuple(address != object.base + object.size, object.size, watched_[object.id].forbidding_flags == 0);
  };
  const Object* best = nullptr;
  for (const Object& object : objects_) {
    if (!is_within(address, object.base, object.base + object.size)) continue;
    const Subject& subject = *watched_[object.id].subject;
    if (subject.kind == Subject::Kind::none || subject.kind == Subject::Kind::image ||
        subject.space == Space::private_memory)
      continue;
    if (best == nullptr || merit(object) > merit(*best)) best = &object;
  }
  return best;
}

const abi::check::Object* GroupChecker::find_svm(std::uint64_t address) {
  if (const auto below = found_.lower_bound(address); below != found_.end()) {
    const Object& object = below->second;
    if (is_within(address, object.base, object.base + object.size)) return &object;
  }
  const Subject* subject = launch_.find_svm(address);
  if (subject == nullptr) return nullptr;
  watched_.push_back(watch(*subject));
  return &(found_[subject->address] = {.base = subject->address, .size = subject->size, .id = watched_.size() - 1});
}

const abi::check::Object* GroupChecker::find(std::uint64_t address) noexcept {
  if (address < kNullPage) return &objects_[abi::check::kNowhere];
  const Object* object = find_listed(address);
  if (object != nullptr) return object;
  const bool is_private = is_within(address, group_->stack_begin, group_->stack_end) ||
                          is_within(address, group_->private_memory, group_->private_end);
  if (!is_private) guarded([&] { object = find_svm(address); });
  if (object != nullptr) return object;
  const bool may_be_valid =
      is_private || launch_.tables.has_pointer_variables || launch_.command.executable().is_among_variables(address);
  return &objects_[may_be_valid ? abi::check::kUntracked : abi::check::kNowhere];
}

void GroupChecker::add(const Incident& incident) noexcept {
  guarded([&] {
    incidents_.add(incident);
    if (++incident_count_ != kRunawayCount) return;
    launch_.add(std::exchange(incidents_, {}));
    launch_.report();
  });
}

void GroupChecker::out_of_bounds(Item item, SiteId site, ObjectId id, std::uint64_t offset,
                                 std::uint64_t size) noexcept {
  add({Fault::out_of_bounds, side(item, site), watched_[id].subject, offset, size});
}

void GroupChecker::bad_subscript(Item item, SiteId site, ObjectId id, std::uint64_t index,
                                 std::uint64_t extent) noexcept {
  add({Fault::bad_subscript, side(item, site), watched_[id].subject, index, extent});
}

// Where a variable lies is not the program's choice.
void GroupChecker::misaligned(Item item, SiteId site, ObjectId id, std::uint64_t offset,
                              std::uint64_t alignment) noexcept {
  const Subject& subject = *watched_[id].subject;
  if (subject.kind == Subject::Kind::variable && offset % alignment == 0) return;
  add({Fault::misaligned, side(item, site), &subject, offset, alignment});
}

std::optional<UnwrittenRead> GroupChecker::unwritten_read_of(Item item) const {
  if (unwritten_reads_.empty()) return std::nullopt;
  const UnwrittenRead& read = unwritten_reads_[item];
  return read.subject != nullptr && read.side.actor.group == group_index_ ? std::optional(read) : std::nullopt;
}

void GroupChecker::used_unwritten(Item item, SiteId site) noexcept {
  add({.fault = Fault::unwritten_used, .side = side(item, site), .unwritten_read = unwritten_read_of(item)});
}

bool GroupChecker::stored_derived(Item item, SiteId site, ObjectId id, std::uint64_t offset) noexcept {
  const Subject& subject = *watched_[id].subject;
  if (subject.space != Space::global || subject.kind == Subject::Kind::none) return false;
  add({.fault = Fault::derived_stored,
       .side = side(item, site),
       .subject = &subject,
       .offset = offset,
       .unwritten_read = unwritten_read_of(item)});
  return true;
}

[[gnu::noinline]] void GroupChecker::forbidden_access(Item item, SiteId site, ObjectId id,
                                                      std::uint64_t offset) noexcept {
  add({Fault::forbidden_access, side(item, site), watched_[id].subject, offset});
}

// Most reads are of memory that the launch does not write, and continue the last one. Those need no more than this.
std::uint8_t* GroupChecker::read(Item item, SiteId site, ObjectId id, std::uint64_t offset,
                                 std::uint64_t size) noexcept {
  Watched& watched = watched_[id];
  const std::size_t at = watched.shadow_offset + offset;
  const bool is_plain = watched.history == nullptr && (watched.forbidding_flags & CL_MEM_WRITE_ONLY) == 0 &&
                        sites_[site].operation == Operation::read && watched.states != nullptr && size != 0 &&
                        watched.states[at] == kWritten;
  if (is_plain &&
      (watched.touched[kRead] == nullptr || watched.touched[kRead]->add_quickly(watched.runs[kRead], at, at + size))) {
    return watched.states + at;
  }
  return access(item, site, id, offset, size, nullptr);
}

std::uint8_t* GroupChecker::write(Item item, SiteId site, ObjectId id, std::uint64_t offset, std::uint64_t size,
                                  const void* value) noexcept {
  return access(item, site, id, offset, size, value);
}

[[gnu::noinline]] std::uint8_t* GroupChecker::access(Item item, SiteId site, ObjectId id, std::uint64_t offset,
                                                     std::uint64_t size, const void* value) noexcept {
  if (size == 0) return nullptr;
  Watched& watched = watched_[id];
  const abi::check::Site& description = sites_[site];
  const auto operation = static_cast<std::size_t>(description.operation);
  const std::size_t at = watched.shadow_offset + offset;
  const bool writes = changes(description.operation);
  const bool reads = !writes || description.is_update;

  if (watched.forbidding_flags != 0 && (watched.forbidding_flags == CL_MEM_READ_ONLY ? writes : reads)) [[unlikely]] {
    forbidden_access(item, site, id, offset);
  }
  guarded([&] {
    if (TouchedBytes* touched = watched.touched[operation]) touched->add(watched.runs[operation], at, at + size);
    if (watched.history == nullptr) return;
    if (watched.space != Fenced::local && !is_atomic(description.operation)) order_->note_plain_access();
    accessed_ = &watched;
    const Record record = order_->record(RecordFormat::what(site, description), item);
    watched.history->add({record, at, size, static_cast<const std::byte*>(value), watched.space}, *order_, *this);
  });

  if (watched.states == nullptr) return nullptr;
  if (reads && watched.states[at] != kWritten) [[unlikely]] {
    guarded([&] {
      unwritten_reads_.resize(launch_.capacity);
      unwritten_reads_[item] = {side(item, site), watched.subject, offset};
    });
  }
  return watched.states + at;
}

// The sides are put in an order that does not depend on which ran first: a plain access before an atomic one, and
// otherwise the one further down in the source, since it is before that one that a barrier or a wait is missing.
void GroupChecker::race(const Access& access, Record earlier, std::size_t offset, bool writes_same_value) {
  const auto side_of = [&](Record record) { return Side{launch_.format.site(record), launch_.format.actor(record)}; };
  const auto blame = [&](const Side& one) {
    const abi::check::Site& site = sites_[one.site];
    return std::tuple(!is_atomic(site.operation), launch_.tables.lines[site.position.line].number, one.site, one.actor);
  };
  Incident incident{.fault = writes_same_value ? Fault::same_value_race : Fault::race,
                    .side = side_of(access.record),
                    .subject = accessed_->subject,
                    .offset = offset - accessed_->shadow_offset,
                    .other = side_of(earlier)};
  if (blame(incident.side) < blame(incident.other)) std::swap(incident.side, incident.other);
  add(incident);
}

void GroupChecker::copy_states(Item item, SiteId site, ObjectId id, std::uint64_t offset, std::uint8_t* to,
                               const std::uint8_t* from, std::uint64_t size) noexcept {
  if (from == nullptr) {
    if (to != nullptr) std::memset(to, kWritten, size);
    return;
  }
  const auto is_derived = [](std::uint8_t state) { return (state & kDerived) != 0; };
  const std::uint8_t* derived = std::find_if(from, from + size, is_derived);
  const bool is_reported = derived != from + size && stored_derived(item, site, id, offset + (derived - from));
  if (to == nullptr) return;
  std::memmove(to, from, size);
  if (is_reported) std::replace_if(to, to + size, is_derived, kWritten);
}

void GroupChecker::arrive(Item item, SiteId site, std::uint32_t fences, std::uint64_t position) noexcept {
  barriers_.arrive(item, sites_[site].operation == Operation::sub_group_wait, site, fences, position);
}

void GroupChecker::leave(Item item, SiteId site) noexcept {
  guarded([&] {
    const std::optional<std::uint32_t> fences = barriers_.leave(item, divergences());
    if (!fences || !order_) return;
    if (sites_[site].operation == Operation::sub_group_wait) return order_->pass_sub_group_barrier(item, *fences);
    order_->pass_barrier(*fences);
    order_->finish_copies(awaited_events_);
    awaited_events_.clear();
  });
}

// Every work-item counts its copies alike, so all get the same events. The library lets the first make the copy.
std::uint64_t GroupChecker::start_copy(Item item, SiteId site, std::uint64_t event) noexcept {
  guarded([&] {
    const std::uint64_t number = barriers_.count_copy(item, site);
    if (event == 0) event = number;
    if (order_ && item == 0) order_->start_copy(event);
  });
  return event;
}

void GroupChecker::wait_for_copies(std::int32_t count, const std::uint64_t* events) noexcept {
  const auto address = reinterpret_cast<std::uintptr_t>(events);
  const std::uint64_t end = is_within(address, group_->stack_begin, group_->stack_end)        ? group_->stack_end
                            : is_within(address, group_->private_memory, group_->private_end) ? group_->private_end
                                                                                              : address;
  const auto readable = std::min<std::uint64_t>(std::max(count, 0), (end - address) / sizeof(*events));
  guarded([&] { awaited_events_.assign(events, events + readable); });
}

bool GroupChecker::is_local(std::uint64_t address) const {
  return is_within(address, group_->local_variables, group_->local_end);
}

void GroupChecker::release(Item item, std::uint64_t address, Reach reach) noexcept {
  guarded([&] { order_->release(item, address, is_local(address), reach); });
}

void GroupChecker::acquire(Item item, std::uint64_t address, Reach reach) noexcept {
  guarded([&] { order_->acquire(item, address, is_local(address), reach); });
}

void GroupChecker::fence(Item item, std::uint32_t fences, Reach releases, Reach acquires) noexcept {
  guarded([&] { order_->fence(item, fences, releases, acquires); });
}

}  // namespace refcl::check::kernel
