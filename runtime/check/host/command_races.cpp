#include "runtime/check/host/command_races.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "runtime/check/host/descriptions.hpp"

namespace refcl::check {
namespace {

using Order = HappensBefore::Order;

// A history that outgrows these forgets its oldest entries. It takes many commands that nobody has waited for.
constexpr std::size_t kMaxEntries = 1024;
constexpr std::size_t kLeastBudget = std::size_t{1} << 20;
constexpr std::size_t kHostBudget = std::size_t{64} << 20;

// Fine-grained SVM is the host's at all times, so mapping it claims nothing.
bool claims_bytes(const Effect& effect) {
  const SvmDetails* details = svm_details_of(*effect.operand.storage());
  return details == nullptr || !details->is_fine_grained();
}

}  // namespace

ByteSet bytes_of(const Region& region, const std::byte* base) {
  ByteSet bytes;
  region.for_each_row([&](std::size_t y, std::size_t z) {
    const std::size_t begin =
        reinterpret_cast<std::uintptr_t>(region.row(y, z)) - reinterpret_cast<std::uintptr_t>(base);
    bytes.add(begin, begin + region.extent[0]);
  });
  return bytes;
}

const std::shared_ptr<CommandRaces::MappedSpan>& CommandRaces::span_of(const Mapping& mapping) {
  return mapping.attachments().get<std::shared_ptr<MappedSpan>>(std::make_shared<MappedSpan>());
}

void CommandRaces::mapping_enqueued(const StepRef& step, const Effect& effect) {
  MappedSpan& span = *span_of(*effect.mapping);
  if (effect.kind == Effect::Kind::map) {
    span.map = step;
  } else {
    span.unmap_enqueued = step->enqueued();
  }
}

void CommandRaces::finished(const StepRef& step, Footprint& footprint) {
  for (Touched& touched : footprint) {
    add({step, std::move(touched.argument), std::move(touched.read), std::move(touched.written),
         std::move(touched.atomic), std::move(touched.released)},
        touched.storage.get(), touched.memory.get());
  }
}

void CommandRaces::mapping_finished(const StepRef& step, const Effect& effect, bool has_run) {
  if (!claims_bytes(effect)) return;
  const Mapping& mapping = *effect.mapping;
  const Storage& storage = *effect.operand.storage();
  const std::shared_ptr<MappedSpan>& span = span_of(mapping);
  if (effect.kind == Effect::Kind::unmap) {
    // All that conflicted so far has been found against the open mapping. From now on, commands must follow this one.
    span->is_over = true;
    for (Access& access : storage.attachments().get<History>()) {
      if (access.span == span) access.step = step;
    }
  } else if (has_run) {
    Access access = {.step = step, .span = span};
    (mapping.is_for_writing() ? access.written : access.read) = bytes_of(mapping.device, storage.data());
    add(std::move(access), &storage, effect.operand.memory.get());
  }
}

// Atomic operations of the device's scope do not race with each other.
ByteSet CommandRaces::conflict(const Access& a, const Access& b) {
  ByteSet bytes = a.written.common_with(b.written);
  for (const auto& [x, y] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    bytes.add(x->written.common_with(y->read));
    bytes.add(x->written.common_with(y->atomic));
    bytes.add(x->atomic.common_with(y->read));
  }
  if (HappensBefore::follows_release(*a.step, *b.step)) bytes.remove(a.released);
  if (HappensBefore::follows_release(*b.step, *a.step)) bytes.remove(b.released);
  return bytes;
}

// A mapping of any part makes the whole object mapped, with its parent and its sub-buffers, but not its siblings
// ("Accessing mapped regions of a memory object"). A driver may move all of a kernel's argument to the device.
bool CommandRaces::uses_mapped_object(const Access& launch, const Access& mapping) {
  if (launch.step->kernel.empty() || !mapping.span) return false;
  const bool is_related =
      launch.object == mapping.object || launch.parent == mapping.object || mapping.parent == launch.object;
  return is_related && (!mapping.written.empty() || !launch.written.empty() || !launch.atomic.empty());
}

void CommandRaces::add(Access access, const Storage* storage, const Memory* memory) {
  if (memory != nullptr) access.object = memory->serial();
  if (memory != nullptr && memory->parent() != nullptr) access.parent = memory->parent()->serial();
  History& history = storage != nullptr ? storage->attachments().get<History>() : host_history_;
  // A status query is enough to give the application its own memory back.
  const Order enough = storage != nullptr ? Order::guaranteed : Order::by_status_query;
  const auto order_after = [&](const Access& old) {
    return old.is_open_mapping() ? Order::none : HappensBefore::order(*old.step, *access.step);
  };
  history.remove_if([&](const Access& old) {
    if (old.step == access.step) return false;
    // Nothing asks for an unmap before a free.
    return old.is_open_mapping() ? access.step->frees_svm : order_.precedes_all(*old.step, enough);
  });
  const std::size_t budget = storage != nullptr ? std::max(2 * storage->size(), kLeastBudget) : kHostBudget;
  access.is_pending = !access.span && std::ranges::all_of(history, [&](const Access& old) {
    return old.step == access.step || order_after(old) >= enough;
  });
  if (access.is_pending) return add_pending(history, std::move(access), budget);

  settle(history);
  history.remove_if([&](Access& old) {
    if (old.step == access.step) return false;
    const Order order = order_after(old);
    if (order < enough) {
      const ByteSet bytes = conflict(old, access);
      const auto [command, mapping] = access.span ? std::tie(old, access) : std::tie(access, old);
      if (!bytes.empty()) {
        report(old, access, bytes, order, storage != nullptr ? describe(memory, *storage) : "");
      } else if (order == Order::none && storage != nullptr && uses_mapped_object(command, mapping)) {
        report_mapped_object(command, mapping, describe(memory, *storage));
      }
      return false;
    }
    old.yield_to(access);
    return old.is_empty();
  });
  history.push_back(std::move(access));
  limit(history, budget);
}

// Whatever would race with the bytes that this gives up races with the later access too.
void CommandRaces::Access::yield_to(const Access& later) {
  for (ByteSet* bytes : {&read, &written, &atomic}) bytes->remove(later.written);
  read.remove(later.read);
  atomic.remove(later.atomic);
}

// A chain of launches can leave a little of each in the history. It is faster to go through that once for many.
void CommandRaces::add_pending(History& history, Access access, std::size_t budget) {
  constexpr std::size_t kMostPending = 64;
  history.push_back(std::move(access));
  std::size_t count = 0;
  std::size_t cost = 0;
  for (auto entry = history.rbegin(); entry != history.rend() && entry->is_pending; ++entry, ++count)
    cost += entry->cost();
  if (count < kMostPending && cost < budget / 2) return;
  settle(history);
  limit(history, budget);
}

// The accesses of one command take nothing from each other.
void CommandRaces::settle(History& history) {
  if (history.empty() || !history.back().is_pending) return;
  Access later;
  for (auto end = history.end(); end != history.begin();) {
    auto first = std::prev(end);
    while (first != history.begin() && std::prev(first)->step == first->step) --first;
    for (auto entry = first; entry != end; ++entry) entry->yield_to(later);
    for (auto entry = first; entry != end; ++entry) {
      if (!std::exchange(entry->is_pending, false)) continue;
      later.read.add(entry->read);
      later.written.add(entry->written);
      later.atomic.add(entry->atomic);
    }
    end = first;
  }
  const StepRef last = history.back().step;
  history.remove_if([&](const Access& entry) { return entry.is_empty() && entry.step != last; });
}

void CommandRaces::limit(History& history, std::size_t budget) {
  std::size_t total = 0;
  for (const Access& access : history) total += access.cost();
  for (auto oldest = history.begin();
       std::next(oldest) != history.end() && (total > budget || history.size() > kMaxEntries);) {
    total -= oldest->cost();
    oldest = oldest->is_open_mapping() ? std::next(oldest) : history.erase(oldest);
  }
}

void CommandRaces::report_mapped_object(const Access& launch, const Access& mapping, const std::string& object) {
  const Step& map = *mapping.span->map;
  const Step& kernel = *launch.step;
  const std::string site = fmt::format("part|{}|{}|{}", map.stack->key(), kernel.stack->key(), kernel.name);
  reporter_.report(FindingKind::mapped_access, site, [&] {
    const bool is_for_writing = !mapping.written.empty();
    const auto [low, high, count] = *(is_for_writing ? mapping.written : mapping.read).summary();
    return Finding{
        .severity = Severity::warning,
        .message = fmt::format("{} {} one part of {} while another is mapped for {}", kernel.name,
                               is_for_writing ? "uses" : "writes", object, is_for_writing ? "writing" : "reading"),
        .kernel = kernel.kernel,
        .notes = {enqueued_at(fmt::format("{} maps bytes {} to {}", map.name, low, high), map),
                  enqueued_at(kernel.name + (launch.argument.empty() ? "" : " has it as ") + launch.argument, kernel),
                  {"the whole object counts as mapped; unmap first, or give each side a sub-buffer of its own"}}};
  });
}

void CommandRaces::report(const Access& a, const Access& b, const ByteSet& bytes, Order order,
                          const std::string& object) {
  // Which of the two finished first is chance, so the report goes by the order of the calls.
  const auto call_of = [](const Access& access) -> const Step& {
    return access.span ? *access.span->map : *access.step;
  };
  const bool a_is_first = call_of(a).enqueued() < call_of(b).enqueued();
  const Access& first = a_is_first ? a : b;
  const Access& second = a_is_first ? b : a;
  const Step& first_call = call_of(first);
  const Step& second_call = call_of(second);
  const bool is_mapped = first.span && second_call.enqueued() < first.span->unmap_enqueued;
  const Severity severity = order == Order::none ? Severity::error : Severity::warning;

  const std::string site =
      fmt::format("{}|{}|{}|{}|{}|{}|{}", first_call.stack->key(), second_call.stack->key(), first_call.name,
                  second_call.name, first.argument, second.argument, severity == Severity::error);
  reporter_.report(is_mapped ? FindingKind::mapped_access : FindingKind::command_race, site, [&] {
    const auto [low, high, count] = *bytes.summary();
    const auto deed = [low = low](const Access& access) {
      if (access.span) return access.written.contains(low) ? "maps them for writing" : "maps them for reading";
      return access.written.contains(low)  ? "writes them"
             : access.atomic.contains(low) ? "changes them atomically"
                                           : "reads them";
    };
    const auto side = [&](const Access& access) {
      return enqueued_at(fmt::format("{} {}{}{}", call_of(access).name, deed(access),
                                     access.argument.empty() ? "" : " through ", access.argument),
                         call_of(access));
    };
    Finding finding = {.severity = severity,
                       .kernel = second_call.kernel.empty() ? first_call.kernel : second_call.kernel};
    const std::string_view where = object.empty() ? std::string_view("host memory") : object;
    if (is_mapped) {
      finding.message = fmt::format("{} uses bytes of {} while they are mapped", second_call.name, where);
    } else {
      finding.message =
          fmt::format("{} and {} use the same bytes of {}, and {}", first_call.name, second_call.name, where,
                      order == Order::none ? "nothing orders them" : "only a status query orders them");
    }
    finding.notes = {{object.empty() ? fmt::format("{} bytes, from address {:#x} to {:#x}", count, low, high)
                                     : fmt::format("{} bytes, from byte {} to byte {}", count, low, high)},
                     side(first),
                     side(second)};
    finding.notes.push_back(
        {is_mapped    ? "unmap first, and order the command after the unmap"
         : first.span ? "order the second command after the unmap, with an event, one in-order queue, or a wait"
                      : "order them with an event, one in-order queue, a barrier, or a wait on the host"});
    return finding;
  });
}

}  // namespace refcl::check
