// What the checker does at barriers, collective functions, asynchronous copies, atomic functions and fences.
#include "runtime/check/kernel/group_checker.hpp"

namespace refcl::check::kernel {

GroupChecker::Team GroupChecker::sub_group_of(Item item) const {
  const Item first = item - item % launch_.tables.sub_group_size;
  return {first, std::min<Item>(launch_.tables.sub_group_size, group_size_ - first)};
}

void GroupChecker::check_argument(Item item, SiteId site, Rule rule, std::uint64_t value) noexcept {
  if (always_obeys(rule, value) || (rule == Rule::atomic_object && !is_private(value))) return;
  const auto number = static_cast<std::uint32_t>(rule);
  if (rule == Rule::cluster_size) {
    const std::uint64_t largest = launch_.tables.sub_group_size;
    if (std::has_single_bit(value) && value <= largest) return;
    return add({.fault = Fault::invalid_argument,
                .side = side(item, site),
                .offset = value,
                .size = largest,
                .detail = number});
  }
  const std::uint64_t limit = rule <= Rule::local_id_z           ? group_->local_size[number]
                              : rule == Rule::sub_group_local_id ? sub_group_of(item).size
                                                                 : 0;
  if (value >= limit)
    add({.fault = Fault::invalid_argument, .side = side(item, site), .offset = value, .size = limit, .detail = number});
}

void GroupChecker::check_uniform(Item item, SiteId site, std::uint64_t position, std::uint32_t argument,
                                 std::uint64_t value) noexcept {
  const Team team = sites_[site].operation == Operation::sub_group_wait ? sub_group_of(item) : Team{0, group_size_};
  guarded([&] {
    if (const auto first = uniform_arguments_.add({position, argument, team.first}, team.size, item, value))
      add({.fault = Fault::varying_argument,
           .side = side(item, site),
           .other = side(*first, site),
           .detail = argument});
  });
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

void GroupChecker::arrive_at_step(Item item, std::uint32_t position) noexcept {
  guarded([&] { order_->arrive_at_step(item, position); });
}

void GroupChecker::leave_step(Item item) noexcept {
  guarded([&] { order_->leave_step(item); });
}

// Every work-item counts its copies alike, so all get the same events. The library lets the first make the copy.
std::uint64_t GroupChecker::start_copy(Item item, SiteId site, std::uint64_t event) noexcept {
  guarded([&] {
    const std::uint64_t number = barriers_.count_copy(item, site);
    if (event == 0) event = number;
    if (item != 0) return;
    unfinished_copies_.push_back({event, site});
    if (order_) order_->start_copy(event);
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
  std::erase_if(unfinished_copies_,
                [&](const Copy& copy) { return std::ranges::count(awaited_events_, copy.event) != 0; });
}

bool GroupChecker::is_local(std::uint64_t address) const {
  return is_within(address, group_->local_variables, group_->local_end);
}

bool GroupChecker::is_private(std::uint64_t address) const {
  return is_within(address, group_->stack_begin, group_->stack_end) ||
         is_within(address, group_->private_memory, group_->private_end);
}

void GroupChecker::release(Item item, std::uint64_t address, Reach reach) noexcept {
  guarded([&] {
    if (order_->release(item, address, is_local(address), reach)) launch_.svm_order.release(address);
  });
}

void GroupChecker::acquire(Item item, std::uint64_t address, Reach reach) noexcept {
  reach == Reach::launch ? launch_.svm_order.acquire(address) : launch_.svm_order.relaxed_read(address);
  guarded([&] { order_->acquire(item, address, is_local(address), reach); });
}

void GroupChecker::fence(Item item, std::uint32_t fences, Reach releases, Reach acquires) noexcept {
  if (acquires == Reach::launch) launch_.svm_order.acquire_fence();
  guarded([&] { order_->fence(item, fences, releases, acquires); });
}

void GroupChecker::limit_atomic(Reach reach) noexcept { is_atomic_narrow_ = reach != Reach::launch; }

}  // namespace refcl::check::kernel
