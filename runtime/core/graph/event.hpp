// An event: a status that only moves forward, with the callbacks, threads and commands that wait for it.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <functional>

#include "runtime/core/context/context.hpp"
#include "support/guarded.hpp"

namespace refcl {

class CommandEvent;
class Queue;

// An edge of the task graph. The successor owns it, and the predecessor links it into a list until it finishes, so
// that neither adding nor following an edge allocates.
struct Edge {
  enum class Kind {
    wait_list,    // passes a failure on
    queue_order,  // only orders
  };

  Kind kind = Kind::wait_list;
  Ref<CommandEvent> successor;
  Edge* next = nullptr;
};

class Event : public Object {
 public:
  static constexpr Kind kKind = Kind::event;

  ~Event() override;

  Context& context() const { return *context_; }
  cl_command_type type() const { return type_; }
  Schedule* schedule() const { return context_->engine().schedule; }
  virtual Queue* queue() const { return nullptr; }

  // CL_QUEUED down to CL_COMPLETE, or an error below that.
  cl_int status() const;

  // The same, for the application to see.
  cl_int poll();

  // Blocks until the event has finished, and returns how. Flushes nothing.
  cl_int wait();

  // Calls back once, with `trigger` when the status has reached it, or with the error that came first.
  void on_status(cl_int trigger, std::function<void(Event&, cl_int)> callback);

  // Links the edge, unless the event has finished. Returns the status that decided.
  cl_int link(Edge& edge) noexcept;

 protected:
  Event(Ref<Context> context, cl_command_type type, cl_int status);

  // Moves the status and posts the callbacks that are then due. If that finishes the event, returns its edges.
  Edge* advance(cl_int status) noexcept;

  // From a thread that is about to wait: does what it can of the work that it would wait for.
  virtual void help() noexcept {}

 private:
  struct State {
    cl_int status;
    std::array<Callbacks, CL_SUBMITTED + 1> callbacks = {};  // by trigger
    cl_int last_reached = CL_QUEUED;                         // the last status that was no error
    Edge* first_edge = nullptr;
    Edge* last_edge = nullptr;
  };

  void block();
  cl_int status_for(cl_int trigger) const;

  const Ref<Context> context_;
  const cl_command_type type_;
  Guarded<State> state_;
  mutable std::condition_variable finished_;
  std::atomic<bool> has_finished_ = false;  // set a moment after the state says so
};

class UserEvent final : public Event {
 public:
  explicit UserEvent(Ref<Context> context) : Event(std::move(context), CL_COMMAND_USER, CL_SUBMITTED) {}

  void settle(cl_int status);

 private:
  std::atomic<bool> settled_ = false;
};

}  // namespace refcl
