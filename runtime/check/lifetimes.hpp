// Finds `stale-handle`, `leak` and `api-error`: what the application does with handles and calls.
#pragma once

#include <string_view>
#include <unordered_map>

#include "runtime/base/error.hpp"
#include "runtime/base/object.hpp"
#include "runtime/check/call_stack.hpp"
#include "runtime/check/reporter.hpp"

namespace refcl::check {

class Lifetimes {
 public:
  explicit Lifetimes(Reporter& reporter) : reporter_(reporter) {}

  // The stacks outlive this.
  void published(const Object& object, const CallStack& stack);
  void released(const Object& object, const CallStack& stack);
  void svm_allocated(const void* address, const CallStack& stack) { svm_[address] = &stack; }
  void svm_freed(const void* address) { svm_.erase(address); }

  void call_failed(std::string_view function, const Failure& failure, const CallStack& stack);
  void report_leaks();

 private:
  struct Life {
    Kind kind;
    const CallStack* created;
    const CallStack* released = nullptr;
  };

  Reporter& reporter_;
  std::unordered_map<const void*, Life> by_handle_;  // as large as the handle table, whose addresses are reused
  std::unordered_map<const void*, const CallStack*> svm_;
};

}  // namespace refcl::check
