#include "runtime/check/host/lifetimes.hpp"

#include <fmt/core.h>

#include "runtime/core/svm/allocations.hpp"

namespace refcl::check {

void Lifetimes::published(const Object& object, const CallStack& stack) {
  by_handle_[object.handle()] = {object.kind(), &stack};
}

void Lifetimes::released(const Object& object, const CallStack& stack) {
  if (const auto life = by_handle_.find(object.handle()); life != by_handle_.end()) life->second.released = &stack;
}

void Lifetimes::reuse(const void* start, std::size_t size) {
  const void* end = static_cast<const std::byte*>(start) + size;
  auto old = svm_by_end_.upper_bound(start);
  while (old != svm_by_end_.end() && old->second.start < end) old = svm_by_end_.erase(old);
}

void Lifetimes::svm_allocated(const Storage& storage, const CallStack& stack) {
  reuse(storage.data(), storage.size());
  svm_by_end_[storage.data() + storage.size()] = {{std::nullopt, &stack, nullptr, svm_details_of(storage)->kind},
                                                  storage.data()};
}

void Lifetimes::svm_freed(const Storage& storage, const CallStack& stack) {
  const auto life = svm_by_end_.find(storage.data() + storage.size());
  if (life != svm_by_end_.end()) life->second.released = &stack;
}

const Lifetimes::SvmLife* Lifetimes::freed_svm_at(const void* address) const {
  const auto svm = svm_by_end_.upper_bound(address);
  const bool is_freed = svm != svm_by_end_.end() && svm->second.start <= address && svm->second.released != nullptr;
  return is_freed ? &svm->second : nullptr;
}

std::vector<Note> Lifetimes::history_of(const void* address) const {
  const SvmLife* life = freed_svm_at(address);
  if (life == nullptr) return {};
  return {{.text = fmt::format("it was in {} {}, which was freed at", article_of(life->svm_kind), life->name()),
           .stack = life->released->frames()},
          {.text = "that was created at", .stack = life->created->frames()}};
}

const Lifetimes::Life* Lifetimes::life_behind(const void* stale_handle) const {
  if (const auto life = by_handle_.find(stale_handle); life != by_handle_.end()) return &life->second;
  return freed_svm_at(stale_handle);
}

void Lifetimes::transfer_enqueued(std::string_view function, const void* host_pointer, const CallStack& stack) {
  const SvmLife* life = DeviceMemory::is_in_range(host_pointer) ? freed_svm_at(host_pointer) : nullptr;
  if (life == nullptr) return;
  reporter_.report(FindingKind::stale_handle, stack.key(), [&] {
    return Finding{.message = fmt::format("{} uses a released {}", function, life->name()),
                   .notes = {{.text = "used at", .stack = stack.frames()},
                             {.text = "created at", .stack = life->created->frames()},
                             {.text = "released at", .stack = life->released->frames()}}};
  });
}

void Lifetimes::call_failed(std::string_view function, const Failure& failure, const CallStack& stack) {
  // That is an answer: programs ask for a GPU first, and then for any device.
  if (failure.code == CL_DEVICE_NOT_FOUND) return;
  const std::string site = fmt::format("{}{}", stack.key(), failure.code);
  const Life* life = life_behind(failure.stale_handle);
  if (life == nullptr || !reporter_.wants(FindingKind::stale_handle)) {
    return reporter_.report(FindingKind::api_error, site, [&] {
      return Finding{.severity = Severity::warning,
                     .message = fmt::format("{} returned {}: {}", function, error_name(failure.code), failure.reason),
                     .notes = {{.text = "called at", .stack = stack.frames()}}};
    });
  }
  reporter_.report(FindingKind::stale_handle, site, [&] {
    Finding finding = {.message = fmt::format("{} uses a released {}", function, life->name()),
                       .notes = {{fmt::format("it returned {}: {}", error_name(failure.code), failure.reason)},
                                 {.text = "used at", .stack = stack.frames()},
                                 {.text = "created at", .stack = life->created->frames()}}};
    if (life->released != nullptr) finding.notes.push_back({.text = "released at", .stack = life->released->frames()});
    return finding;
  });
}

void Lifetimes::report_leaks() {
  if (!reporter_.wants(FindingKind::leak)) return;
  std::map<std::pair<std::string_view, const CallStack*>, std::uint64_t> counts;
  for (const auto& [handle, life] : by_handle_) {
    // The application may have retained the object again, after a query handed it out.
    const Ref<Object> object = Lookup::find(handle, *life.kind).object;
    if (object && object->is_held()) ++counts[{life.name(), life.created}];
  }
  // A SYCL program has no say in when its runtime releases an object.
  std::erase_if(counts, [](const auto& count) { return count.first.second->is_from_sycl(); });
  for (const auto& [end, life] : svm_by_end_) {
    if (life.released == nullptr) ++counts[{life.name(), life.created}];
  }
  for (const auto& [site, count] : counts) {
    const auto [what, created] = site;
    reporter_.report(fmt::format("{}{}", what, created->key()),
                     {.kind = FindingKind::leak,
                      .severity = Severity::warning,
                      .message = fmt::format("{} {}{} still held at exit", count, what, count == 1 ? " is" : "s are"),
                      .notes = {{.text = "created at", .stack = created->frames()}},
                      .count = count});
  }
}

}  // namespace refcl::check
