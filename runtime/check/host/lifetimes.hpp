// Finds `stale-handle`, `leak` and `api-error`: what the application does with handles and calls.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "runtime/check/report/call_stack.hpp"
#include "runtime/check/report/reporter.hpp"
#include "runtime/core/svm/svm_kind.hpp"
#include "runtime/object/object.hpp"
#include "runtime/storage/storage.hpp"
#include "support/error.hpp"

namespace refcl::check {

class Lifetimes {
 public:
  explicit Lifetimes(Reporter& reporter) : reporter_(reporter) {}

  // The stacks outlive this.
  void published(const Object& object, const CallStack& stack);
  void released(const Object& object, const CallStack& stack);
  void svm_allocated(const Storage& storage, const CallStack& stack);
  void svm_freed(const Storage& storage, const CallStack& stack);

  // A memory object has taken these addresses, which a mapping may show.
  void reuse(const void* start, std::size_t size);

  // A transfer takes any pointer for the application's own memory, so it does not fail with one into a freed
  // allocation.
  void transfer_enqueued(std::string_view function, const void* host_pointer, const CallStack& stack);

  void call_failed(std::string_view function, const Failure& failure, const CallStack& stack);
  void report_leaks();

  // Of the allocation that was at the address, if one was and has been freed.
  std::vector<Note> history_of(const void* address) const;

 private:
  struct Life {
    std::optional<Kind> kind;  // SVM has none
    const CallStack* created;
    const CallStack* released = nullptr;
    SvmKind svm_kind = SvmKind::buffer;

    std::string_view name() const { return kind ? name_of(*kind) : name_of(svm_kind); }
  };

  struct SvmLife : Life {
    const void* start;
  };

  const SvmLife* freed_svm_at(const void* address) const;
  const Life* life_behind(const void* stale_handle) const;

  Reporter& reporter_;
  std::unordered_map<const void*, Life> by_handle_;  // as large as the handle table, whose addresses are reused
  std::map<const void*, SvmLife> svm_by_end_;        // a freed one stays until another takes its place
};

}  // namespace refcl::check
