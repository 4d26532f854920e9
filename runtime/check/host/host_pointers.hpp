// The `host-pointer` check as a whole: it tells its two halves which changes to host memory are the work of commands.
#pragma once

#include <set>

#include "runtime/check/footprint/footprint.hpp"
#include "runtime/check/host/shared_memory.hpp"
#include "runtime/check/host/transfer_loans.hpp"
#include "runtime/core/commands/command.hpp"

namespace refcl::check {

class HostPointers {
 public:
  explicit HostPointers(Reporter& reporter) : loans_(writes_, reporter), shared_(writes_, reporter) {}

  void created(const Memory& memory, const CallStack& stack);
  void svm_allocated(const Storage& storage, const CallStack& stack);
  void svm_freeing(const Storage& storage) { shared_.end_uses(storage); }
  void announcing_destruction(const Object& object);

  void enqueued(const StepRef& step, const Submission& submission, const Effects& effects);
  void starting(const StepRef& step, const Command& command);
  // Whether running the command would fault, or damage the heap.
  bool must_skip(const Step& step) const { return skipped_.contains(&step); }
  // There is no footprint if the command has not run.
  void finished(const Step& step, const Effects& effects, const Footprint* footprint);

  void verify_at_exit();

 private:
  HostWrites writes_;
  TransferLoans loans_;
  SharedMemory shared_;
  std::set<const Step*> skipped_;
};

}  // namespace refcl::check
