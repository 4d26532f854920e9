// Finds `stale-handle`, `leak` and `api-error`: what the application does with handles and calls.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "runtime/check/report/call_stack.hpp"
#include "runtime/check/report/reporter.hpp"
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

  void call_failed(std::string_view function, const Failure& failure, const CallStack& stack);
  void report_leaks();

 private:
  struct Life {
    std::optional<Kind> kind;  // SVM has none
    const CallStack* created;
    const CallStack* released = nullptr;

    std::string_view name() const { return kind ? name_of(*kind) : "SVM allocation"; }
  };

  struct SvmLife : Life {
    const void* start;
  };

  const Life* life_behind(const void* stale_handle) const;

  Reporter& reporter_;
  std::unordered_map<const void*, Life> by_handle_;  // as large as the handle table, whose addresses are reused
  std::map<const void*, SvmLife> svm_by_end_;        // a freed one stays until another takes its place
};

}  // namespace refcl::check
