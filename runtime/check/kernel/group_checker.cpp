#include "runtime/check/kernel/group_checker.hpp"

#include <utility>

#include "runtime/check/report/debugger.hpp"

namespace refcl::check::kernel {
namespace {

using abi::check::kWritten;
using abi::check::Space;

// A kernel that has had this many incidents may never end, so they are not kept until it does.
constexpr std::uint64_t kRunawayCount = std::uint64_t{1} << 26;

constexpr auto kRead = static_cast<std::size_t>(Operation::read);

// No allocation is this near to a null pointer.
constexpr std::uint64_t kNullPage = 1 << 16;

bool is_first_of_its_kind(const Incident& incident, const Incidents& earlier) {
  bool is_first = true;
  earlier.for_each([&](const Incident& other) {
    is_first &= other.fault != incident.fault || other.side.site != incident.side.site ||
                other.other.site != incident.other.site || other.detail != incident.detail;
  });
  return is_first;
}

// In a hierarchical kernel, DPC++ has every work-item copy what the lambda captures to one variable in local memory.
bool is_sycl_kernel_object(const Subject& subject) {
  return subject.space == Space::local && subject.variable != nullptr &&
         subject.variable->name.find("__SYCLKernel") != std::string::npos;
}

// For a debugger. Returns what is left to count.
Incident report_now(CheckedLaunch& launch, Incident incident) {
  Incidents only;
  only.add(incident);
  launch.add(only);
  launch.report();
  incident.count = 0;
  return incident;
}

}  // namespace

GroupChecker::GroupChecker(CheckedLaunch& launch)
    : launch_(launch), sites_(launch.tables.sites.data()), barriers_(launch.capacity, launch.tables.sub_group_size) {
  if (launch.order) order_.emplace(*launch.order, launch.format, launch.tables.sub_group_size);
  objects_.reserve(launch.subjects().size());
  watched_.reserve(launch.subjects().size());
  for (const Subject& subject : launch.subjects()) {
    watched_.push_back(watch(subject));
    objects_.push_back(object_for(watched_.size() - 1));
  }
}

GroupChecker::Watched GroupChecker::watch(const Subject& subject) const {
  const bool checks_flags = launch_.kinds.has(FindingKind::access_flags);
  return {.subject = &subject,
          .shadow_offset = subject.shadow_offset,
          .states = subject.states,
          .marks = subject.marks,
          .operations = subject.operations,
          .steering = subject.steering,
          .history = subject.history,
          .space = subject.kind == Subject::Kind::image ? Fenced::image : Fenced::global,
          .forbidding_flags = checks_flags ? subject.flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY) : 0,
          .touched = subject.touched};
}

abi::check::Object GroupChecker::object_for(ObjectId id) const {
  const Watched& watched = watched_[id];
  return {.base = watched.subject->address,
          .size = watched.subject->size,
          .states = watched.states != nullptr ? watched.states + watched.shadow_offset : nullptr,
          .marks = watched.marks != nullptr ? watched.marks + watched.shadow_offset : nullptr,
          .id = id};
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
    if (!local_states_.empty() || !launch_.tables.hazards.empty()) local_causes_.resize(size);
    if (launch_.tables.has_marks) {
      local_operations_.resize(size);
      local_marks_.resize(size);
      local_steering_ = std::vector<std::atomic<Marks>>(objects_.size());
    }
    if (order_ && size != 0) local_history_.emplace(reinterpret_cast<std::byte*>(group.local_variables), size);
  });
  for (Object& object : objects_) {
    Watched& watched = watched_[object.id];
    if (watched.subject->space != Space::local) continue;
    watched.shadow_offset = object.base - group.local_variables;
    watched.states = local_states_.empty() ? nullptr : local_states_.data();
    watched.history = local_history_ ? &*local_history_ : nullptr;
    watched.space = Fenced::local;
    if (!local_states_.empty()) object.states = local_states_.data() + watched.shadow_offset;
    if (!local_causes_.empty()) object.causes = local_causes_.data() + watched.shadow_offset;
    if (local_steering_.empty() || local_marks_.empty()) continue;
    watched.marks = local_marks_.data();
    watched.operations = local_operations_.data();
    watched.steering = &local_steering_[object.id];
    object.marks = watched.marks + watched.shadow_offset;
  }
}

const abi::check::Object* GroupChecker::begin_group(const refcl_group& group) noexcept {
  if (group_ == nullptr) place_local_memory(group);
  group_ = &group;
  group_index_ = (group.id[2] * group.group_count[1] + group.id[1]) * group.group_count[0] + group.id[0];
  group_size_ = group.local_size[0] * group.local_size[1] * group.local_size[2];
  std::ranges::fill(local_states_, abi::check::kUnwritten);
  std::ranges::fill(local_causes_, local_states_.empty() ? abi::check::kCopied : abi::check::kUnassigned);
  std::ranges::fill(local_marks_, 0);
  std::ranges::fill(local_operations_, 0);
  for (std::atomic<Marks>& steering : local_steering_) steering.store(0, std::memory_order_relaxed);
  pools_.clear();
  uniform_arguments_.begin_group();
  if (local_history_) local_history_->clear();
  if (order_) order_->begin_group(group_index_, group_size_);
  barriers_.begin_group(group_index_, group_size_);
  return objects_.data();
}

void GroupChecker::end_group() noexcept {
  guarded([&] { barriers_.end_group(divergences()); });
  for (const Copy& copy : unfinished_copies_) add({.fault = Fault::unfinished_copy, .side = side(0, copy.site)});
  unfinished_copies_.clear();
}

void GroupChecker::finish() {
  for (const Watched& watched : watched_) {
    for (std::size_t operation = 0; operation < watched.runs.size(); ++operation) {
      if (TouchedBytes* touched = watched.touched[operation]) touched->add(watched.runs[operation]);
    }
  }
  launch_.add(incidents_);
  launch_.add(leftovers_);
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

// Intel's block functions reach an image's bytes through a pointer.
const abi::check::Object* GroupChecker::find_image(std::uint64_t address) const {
  const auto found = std::ranges::find_if(objects_, [&](const Object& object) {
    return watched_[object.id].subject->kind == Subject::Kind::image && address - object.base < object.size;
  });
  return found != objects_.end() ? &*found : nullptr;
}

const abi::check::Object* GroupChecker::find_svm(std::uint64_t address, bool takes_system_memory) {
  if (const auto below = found_.lower_bound(address); below != found_.end()) {
    const Object& object = below->second;
    if (is_within(address, object.base, object.base + object.size)) return &object;
  }
  const Subject* subject = launch_.find_svm(address, takes_system_memory);
  if (subject == nullptr) return nullptr;
  if (const auto known = found_.find(subject->address);
      known != found_.end() && watched_[known->second.id].subject == subject)
    return &known->second;
  watched_.push_back(watch(*subject));
  return &(found_[subject->address] = object_for(watched_.size() - 1));
}

const abi::check::Object* GroupChecker::find(std::uint64_t address) noexcept {
  if (address < kNullPage) return &objects_[abi::check::kNowhere];
  const Object* object = find_listed(address);
  if (object != nullptr) return object;
  const Object* image = find_image(address);
  const bool may_be_valid = is_private(address) || launch_.tables.has_pointer_variables ||
                            launch_.command.executable().is_among_variables(address);
  if (!is_private(address)) guarded([&] { object = find_svm(address, !may_be_valid && image == nullptr); });
  if (object == nullptr) object = image;
  if (object != nullptr) return object;
  return &objects_[may_be_valid ? abi::check::kUntracked : abi::check::kNowhere];
}

void GroupChecker::add(Incident incident) noexcept {
  const KernelCommand& command = launch_.command;
  if (&command.running_launch() != &command.launch())
    incident.side.actor = actor_with(command.launch(), global_id(command.running_launch(), incident.side.actor));
  guarded([&] {
    incidents_.add(reports_at_once() && is_first_of_its_kind(incident, incidents_) ? report_now(launch_, incident)
                                                                                   : incident);
    if (++incident_count_ != kRunawayCount) return;
    launch_.add(std::exchange(incidents_, {}));
    launch_.report();
  });
}

void GroupChecker::out_of_bounds(Item item, SiteId site, ObjectId id, std::uint64_t offset,
                                 std::uint64_t size) noexcept {
  const Subject& subject = *watched_[id].subject;
  const bool would_fit =
      subject.space == Space::private_memory && offset < subject.size && size <= subject.size - offset;
  add({would_fit ? Fault::out_of_scope : Fault::out_of_bounds, side(item, site), &subject, offset, size});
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

[[gnu::noinline]] void GroupChecker::forbidden_access(Item item, SiteId site, ObjectId id,
                                                      std::uint64_t offset) noexcept {
  add({Fault::forbidden_access, side(item, site), watched_[id].subject, offset});
}

// Most reads are of memory that the launch does not write, and continue the last one. Those need no more than this.
std::uint32_t GroupChecker::read(Item item, SiteId site, ObjectId id, std::uint64_t offset,
                                 std::uint64_t size) noexcept {
  Watched& watched = watched_[id];
  const std::size_t at = watched.shadow_offset + offset;
  const bool is_plain = watched.history == nullptr && (watched.forbidding_flags & CL_MEM_WRITE_ONLY) == 0 &&
                        sites_[site].operation == Operation::read && size != 0 &&
                        (watched.states == nullptr || watched.states[at] == kWritten);
  if (is_plain &&
      (watched.touched[kRead] == nullptr || watched.touched[kRead]->add_quickly(watched.runs[kRead], at, at + size))) {
    return watched.steering_marks();
  }
  return access(item, site, id, offset, size, nullptr);
}

std::uint32_t GroupChecker::write(Item item, SiteId site, ObjectId id, std::uint64_t offset, std::uint64_t size,
                                  const void* value) noexcept {
  return access(item, site, id, offset, size, value);
}

[[gnu::noinline]] std::uint32_t GroupChecker::access(Item item, SiteId site, ObjectId id, std::uint64_t offset,
                                                     std::uint64_t size, const void* value) noexcept {
  if (size == 0) return 0;
  found_marks_ = 0;
  Watched& watched = watched_[id];
  const abi::check::Site& description = sites_[site];
  const auto operation = static_cast<std::size_t>(description.operation);
  const std::size_t at = watched.shadow_offset + offset;
  const bool writes = changes(description.operation);
  const bool reads = !writes || description.is_update;
  const bool is_narrow = is_atomic(description.operation) && std::exchange(is_atomic_narrow_, false);

  if (watched.forbidding_flags != 0 && (watched.forbidding_flags == CL_MEM_READ_ONLY ? writes : reads)) [[unlikely]] {
    forbidden_access(item, site, id, offset);
  }
  guarded([&] {
    if (TouchedBytes* touched = watched.touched[operation]) touched->add(watched.runs[operation], at, at + size);
    if (watched.history == nullptr) return;
    if (watched.space != Fenced::local && !is_atomic(description.operation)) order_->note_plain_access();
    accessed_ = &watched;
    const Record record = order_->record(RecordFormat::what(site, description), item) | (is_narrow ? kNarrowBit : 0);
    const bool watches_own_writes = description.type != abi::check::AccessType::any || watched.space == Fenced::image;
    watched.history->add({record, at, size, static_cast<const std::byte*>(value), watched.space, watches_own_writes},
                         *order_, *this);
  });

  if (reads && watched.states != nullptr && watched.states[at] != kWritten) [[unlikely]] {
    guarded([&] {
      unwritten_reads_.resize(launch_.capacity);
      unwritten_reads_[item] = {side(item, site), watched.subject, offset};
    });
  }
  return found_marks_ | (reads && !is_atomic(description.operation) ? watched.steering_marks() : 0);
}

// The sides are put in an order that does not depend on which ran first: a plain access before an atomic one, and
// otherwise the one further down in the source, since it is before that one that a barrier or a wait is missing.
void GroupChecker::race(const Access& access, Record earlier, std::size_t offset, bool writes_same_value) {
  if (writes_same_value && is_sycl_kernel_object(*accessed_->subject)) return;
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
  if (is_atomic(sites_[incident.other.site].operation) && sites_[incident.side.site].is_seed)
    incident.fault = Fault::seed_race;
  if (incident.fault == Fault::race && order_->is_before_in_lock_step(earlier, access.record, access.space))
    incident.fault = Fault::lock_step_race;
  add(incident);
}

// An image needs a fence in between (OpenCL C, "Reading and Writing to the Same Image in a Kernel"). Other memory needs
// the same type (C99, 6.5), though only accesses between two barriers can be swapped for that.
void GroupChecker::read_back(const Access& access, Record write, std::size_t offset) {
  const SiteId site = launch_.format.site(access.record);
  const SiteId other = launch_.format.site(write);
  const bool is_image = accessed_->space == Fenced::image;
  if (is_image ? accessed_->subject->access != compiler::Argument::Access::read_write
               : sites_[other].type == sites_[site].type || sites_[other].type == abi::check::AccessType::any) {
    return;
  }
  if ((found_marks_ & abi::check::kUndefined) != 0) return;
  found_marks_ |= abi::check::kUndefined;
  const Item item = launch_.format.item(write);
  add({.fault = is_image ? Fault::unfenced_pixel : Fault::punned_read,
       .side = side(item, site),
       .subject = accessed_->subject,
       .offset = offset - accessed_->shadow_offset,
       .other = side(item, other)});
}

// Who held a lock first has seen no sign of it, so nothing that the launch writes is certain any more.
void GroupChecker::handed_over() {
  found_marks_ |= abi::check::kOrder;
  leftovers_.steering |= abi::check::kOrder;
}

}  // namespace refcl::check::kernel
