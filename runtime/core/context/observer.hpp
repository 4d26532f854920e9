// The one way in which checking and timelines watch the core. With no observer, each hook costs one test.
#pragma once

#include <span>
#include <string_view>

#include "runtime/exec/workers.hpp"
#include "runtime/object/object.hpp"
#include "runtime/storage/storage.hpp"
#include "support/error.hpp"

namespace refcl {

class Activity;
class Command;
class CommandEvent;
class Event;
class KernelCommand;
class Queue;
class UserEvent;

// A command as it enters its queue.
struct Submission {
  CommandEvent& event;
  const Command* command;                 // null for a marker or a barrier
  std::span<const Ref<Event>> wait_list;  // as the application gave it
  bool follows_all_earlier;               // of its queue; otherwise it follows the queue's last barrier
  bool caller_waits;
  std::uint64_t earlier_flushes;  // Queue::flushes() before the command entered
};

// Hooks come from any thread. Those "in the call" run on the application's thread, within the entry point.
class Observer {
 public:
  // How the application came to know an event's status.
  enum class Knowledge {
    synchronized,  // a wait, a blocking call or a callback
    polled,        // a status or profiling query
  };

  // At the start of every call. The name lasts as long as the process.
  virtual void call_began(const char* /*function*/) {}

  // In the call: the application got its first reference to an object, or gave up its last.
  virtual void published(Object& /*object*/) {}
  virtual void released(Object& /*object*/) {}

  // In the call: an SVM or USM allocation was made, or the application is about to free one. A blocking free has waited
  // for the commands that may use it.
  virtual void svm_allocated(Storage& /*storage*/) {}
  virtual void svm_freeing(Storage& /*storage*/, bool /*is_blocking*/) {}

  // An object's destructor callbacks are about to run.
  virtual void announcing_destruction(Object& /*object*/) {}

  // In the call, which has failed.
  virtual void call_failed(std::string_view /*function*/, const Failure& /*failure*/) {}

  // In the call, before the command can start. The queue's lock is held, so that commands come in its order.
  virtual void enqueued(const Submission& /*submission*/) {}

  // In the call, before the successors can start.
  virtual void settled(UserEvent& /*event*/) {}

  // A command's turn has come. Nobody can see that yet. If it was terminated, `command` is null.
  virtual void starting(CommandEvent& /*event*/, const Command* /*command*/) {}

  // Whether the command would do harm, and must complete without running.
  virtual bool must_skip(CommandEvent& /*event*/) { return false; }

  // Returns whether the observer has run the launch, which then does not run again.
  virtual bool run_launch(CommandEvent& /*event*/, KernelCommand& /*launch*/, Workers& /*workers*/) { return false; }

  // A command has run or was terminated. Nobody can see that yet.
  virtual void finishing(CommandEvent& /*event*/, const Command* /*command*/, cl_int /*status*/) {}

  // The application is about to be told that the event has reached `status`.
  virtual void learnt(Event& /*event*/, cl_int /*status*/, Knowledge /*how*/) {}

  // Around clFinish: all that was enqueued before the first is known to have finished at the second.
  virtual void finish_began(Queue& /*queue*/) {}
  virtual void finish_ended(Queue& /*queue*/) {}

  // On the thread that waits, calls back or compiles.
  virtual void began(const Activity& /*activity*/) {}
  virtual void ended(const Activity& /*activity*/) {}

  // The process is ending, and the application's exit handlers have run.
  virtual void at_exit() {}

 protected:
  ~Observer() = default;
};

// Observers are added before the first object is made, and last as long as the process. A forked child has none.
void add_observer(Observer& observer);
std::span<Observer* const> observers() noexcept;

// An observer that runs out of memory says so, and the application goes on.
void report_observer_failure() noexcept;

template <class... Parameters, class... Arguments>
void tell_observers(void (Observer::*hook)(Parameters...), Arguments&&... arguments) noexcept {
  for (Observer* observer : observers()) {
    try {
      (observer->*hook)(arguments...);
    } catch (...) {
      report_observer_failure();
    }
  }
}

}  // namespace refcl
