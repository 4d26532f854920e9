// What decides among the freedoms that the specification leaves to a driver. The `fast` schedule is the absence of
// one: every command starts as soon as it can.
#pragma once

#include <cstdint>
#include <optional>

#include "runtime/core/context/observer.hpp"

namespace refcl {

// No lock is held in any of these. A schedule lasts as long as the process.
class Schedule {
 public:
  // In the enqueue. If this returns true, the command stays queued until CommandEvent::release_hold.
  virtual bool hold(const Submission& submission) = 0;

  // A command has become ready. If this returns true, it starts by CommandEvent::start_here.
  virtual bool take(CommandEvent& /*event*/) { return false; }

  // The application has made work possible: it enqueued a command or set a user event.
  virtual void work_added() {}
  virtual void flush(Queue& queue) = 0;
  virtual void poll() = 0;
  virtual void wait_began(const Event& event) = 0;
  virtual void wait_ended(const Event& /*event*/) {}

  // The application registered a callback, so it may wait for work without making a call. And one is about to run.
  virtual void callback_added() = 0;
  virtual void before_callback() {}

  // For the other freedoms: a number from the schedule's seed, or nothing where refcl's reference behaviour holds.
  virtual std::optional<std::uint64_t> draw() { return std::nullopt; }

 protected:
  ~Schedule() = default;
};

}  // namespace refcl
