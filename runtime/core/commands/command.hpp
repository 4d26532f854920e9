// What a command does, apart from when. A command keeps alive all that it uses.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "runtime/core/svm/svm_kind.hpp"
#include "runtime/exec/workers.hpp"
#include "runtime/storage/storage.hpp"

namespace refcl {

class CommandEvent;
class Observer;
struct Effect;

// Bytes of a variable at program scope.
struct VariableUse {
  Ref<Storage> variable;
  std::size_t offset;
  std::size_t size;
  bool writes;
};

class Command {
 public:
  enum class Place {
    nowhere,        // it has no work
    any_thread,     // a worker, or the thread that blocks for it
    worker,         // a kernel: a worker, or a thread with a deep stack that waits for it
    callbacks,      // the application's code
    native_kernel,  // likewise
  };

  virtual ~Command() = default;

  virtual Place place() const = 0;

  // Whether it is certain to end within some microseconds, about what handing it to another thread costs.
  virtual bool is_brief() const { return false; }

  // On all that it may touch.
  virtual std::vector<Effect> effects() const = 0;

  // Besides, it may touch any memory of these kinds, through pointers that it finds.
  virtual SvmKinds indirect_access() const { return {}; }

  // A copy to or from a variable has an effect only for its other side, since no schedule can move a variable.
  virtual std::optional<VariableUse> variable_use() const { return std::nullopt; }

  // Whether it has memory that the host may use at the same time, and through which it may wait for the host.
  virtual bool may_meet_host() const { return false; }

  // Empty unless it launches a kernel.
  virtual std::string_view kernel_name() const { return {}; }

  // An exception terminates the command with its code.
  virtual void run(Workers& workers) = 0;

  // Lets an observer run the command in place of `run`, if it has a hook for that. Returns whether it did.
  virtual bool run_through(Observer& /*observer*/, CommandEvent& /*event*/, Workers& /*workers*/) { return false; }

  // It has failed, or will never run.
  virtual void terminate() noexcept {}
};

}  // namespace refcl
