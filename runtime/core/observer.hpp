// The one way in which checking and timelines watch the core. With no observer, each hook costs one test.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "runtime/base/object.hpp"
#include "runtime/core/command.hpp"

namespace refcl {

class CommandEvent;
class Event;
class Queue;
class UserEvent;

// Hooks come from any thread, with no object's lock held. Those that say "in the call" run on the application's
// thread, within the entry point.
class Observer {
 public:
  // How the application came to know that an event has finished.
  enum class Knowledge {
    synchronized,  // a wait, a blocking call or a callback
    polled,        // a status or profiling query
  };

  // In the call: the application got its first reference to an object, or gave up its last.
  virtual void published(Object& /*object*/) {}
  virtual void released(Object& /*object*/) {}

  // In the call: a handle was stale, and then or otherwise the call failed.
  virtual void used_stale(const void* /*handle*/) {}
  virtual void call_failed(std::string_view /*function*/, cl_int /*code*/, std::string_view /*reason*/) {}

  // In the call, before the command can start. The wait list is as the application gave it.
  virtual void enqueued(CommandEvent& /*event*/, const Command* /*command*/,
                        std::span<const Ref<Event>> /*wait_list*/) {}

  // In the call, before the successors can start.
  virtual void settled(UserEvent& /*event*/) {}

  // A command's turn has come, and it was not terminated. Returns whether the observer has run it.
  virtual bool run_instead(CommandEvent& /*event*/, Command& /*command*/, Workers& /*workers*/) { return false; }

  // A command has run or was terminated. Nobody can see that yet.
  virtual void finishing(CommandEvent& /*event*/, cl_int /*status*/) {}

  virtual void learnt(Event& /*event*/, Knowledge /*how*/) {}

  // Around clFinish: all that was enqueued before the first is known to have finished at the second.
  virtual void finish_began(Queue& /*queue*/) {}
  virtual void finish_ended(Queue& /*queue*/) {}

 protected:
  ~Observer() = default;
};

// Observers are added before the first context, and last as long as the process.
void add_observer(Observer& observer);
std::span<Observer* const> observers() noexcept;

template <class... Parameters, class... Arguments>
void tell_observers(void (Observer::*hook)(Parameters...), Arguments&&... arguments) {
  for (Observer* observer : observers()) (observer->*hook)(arguments...);
}

}  // namespace refcl
