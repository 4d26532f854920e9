#include "runtime/check/lifetimes.hpp"

#include <fmt/core.h>

#include <map>

namespace refcl::check {

void Lifetimes::published(const Object& object, const CallStack& stack) {
  by_handle_[object.handle()] = {object.kind(), &stack};
}

void Lifetimes::released(const Object& object, const CallStack& stack) {
  if (const auto life = by_handle_.find(object.handle()); life != by_handle_.end()) life->second.released = &stack;
}

void Lifetimes::call_failed(std::string_view function, const Failure& failure, const CallStack& stack) {
  // That is an answer: programs ask for a GPU first, and then for any device.
  if (failure.code == CL_DEVICE_NOT_FOUND) return;
  const std::string site = fmt::format("{}{}", stack.key(), failure.code);
  const auto life = by_handle_.find(failure.stale_handle);
  if (life == by_handle_.end() || !reporter_.wants(FindingKind::stale_handle)) {
    return reporter_.report(FindingKind::api_error, site, [&] {
      return Finding{.severity = Severity::warning,
                     .message = fmt::format("{} returned {}: {}", function, error_name(failure.code), failure.reason),
                     .notes = {{.text = "called at", .stack = stack.frames()}}};
    });
  }
  reporter_.report(FindingKind::stale_handle, site, [&] {
    const auto [kind, created, released] = life->second;
    Finding finding = {.message = fmt::format("{} uses a released {}", function, name_of(kind)),
                       .notes = {{fmt::format("it returned {}: {}", error_name(failure.code), failure.reason)},
                                 {.text = "used at", .stack = stack.frames()},
                                 {.text = "created at", .stack = created->frames()}}};
    if (released != nullptr) finding.notes.push_back({.text = "released at", .stack = released->frames()});
    return finding;
  });
}

void Lifetimes::report_leaks() {
  if (!reporter_.wants(FindingKind::leak)) return;
  std::map<std::pair<std::string_view, const CallStack*>, std::uint64_t> counts;
  for (const auto& [handle, life] : by_handle_) {
    // The application may have retained the object again, after a query handed it out.
    const Ref<Object> object = Lookup::find(handle, life.kind).object;
    if (object && object->is_held()) ++counts[{name_of(life.kind), life.created}];
  }
  for (const auto& [address, created] : svm_) ++counts[{"SVM allocation", created}];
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
