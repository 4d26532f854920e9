// An enqueued command as a node of the task graph: it counts its unfinished predecessors, and runs at zero.
//
// It runs within its enqueue if it is ready by then and brief. Otherwise it is offered to the workers, and goes to
// whichever thread claims it first: a worker, or one that waits for it.
#pragma once

#include <list>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/core/commands/command.hpp"
#include "runtime/core/graph/event.hpp"

namespace refcl {

struct ProfilingTimes {
  std::uint64_t queued = 0;
  std::uint64_t submitted = 0;
  std::uint64_t started = 0;
  std::uint64_t ended = 0;
};

class CommandEvent final : public Event, private Task {
 public:
  // A command that only orders others, such as a marker, has a null `command`.
  CommandEvent(Ref<Queue> queue, cl_command_type type, std::unique_ptr<Command> command);
  ~CommandEvent() override;

  Queue* queue() const override { return queue_.get(); }

  // Nothing, unless its queue had profiling on. Not to be read before the command has finished.
  const std::optional<ProfilingTimes>& times() const { return times_; }

  // Before the enqueue: unless `code` is CL_SUCCESS, the command does not run when its turn comes, but fails with it.
  void inject_failure(cl_int code) { outcome_ = code; }

  // Follows the edges of an event that has finished with `status`, and starts what becomes ready.
  static void release_successors(Edge* edges, cl_int status) noexcept;

  // For the schedule: ends its hold, or runs a command that it took. The application's code is only sent on its way.
  void release_hold() noexcept;
  void start_here() noexcept;
  const Command* command() const { return command_.get(); }

 private:
  friend class Queue;

  struct Pending {
    std::size_t wait_list = 0;
    std::size_t queue_order = 1;  // one for the enqueue itself, until every edge is linked and no schedule holds it
    cl_int error = CL_SUCCESS;
    bool became_ready = false;
  };

  // Enters the graph. `edges_` has room for every predecessor.
  void submit(const Submission& submission, std::span<const Ref<Event>> earlier) noexcept;
  bool is_held(const Submission& submission) noexcept;
  bool is_taken() noexcept;
  bool may_run_in_enqueue(bool caller_waits) const noexcept;
  bool end_hold() noexcept;

  // A predecessor has finished. True the one time that the command becomes ready by it.
  bool arrive(Edge::Kind kind, cl_int status) noexcept;

  static void follow(Edge* edges, cl_int status, TaskList& ready) noexcept;
  template <class Wanted>
  static CommandEvent* start_all_but_one(TaskList& ready, Wanted&& is_wanted) noexcept;
  static void start_all(TaskList& ready) noexcept;
  void start() noexcept;
  bool has_work() const noexcept {
    return command_ != nullptr && command_->place() != Command::Place::nowhere && outcome_ == CL_COMPLETE;
  }
  void send_to_its_place(TaskList& ready) noexcept;
  void offer(Workers& workers);
  bool claim() noexcept;
  bool cannot_finish_before(const CommandEvent& other) const noexcept;
  bool run() noexcept override;
  void help() noexcept override;
  void run_alone() noexcept;
  void execute(TaskList& ready) noexcept;
  void run_command();
  void note_failure() noexcept;
  void stamp(std::uint64_t ProfilingTimes::* time) noexcept;

  const Ref<Queue> queue_;
  std::unique_ptr<Command> command_;
  std::vector<Edge> edges_;
  Guarded<Pending> pending_;
  cl_int outcome_ = CL_COMPLETE;
  std::optional<ProfilingTimes> times_;
  std::atomic<bool> is_offered_ = false;
  std::uint64_t reserved_until_ = 0;  // the time before which workers leave it to a thread that comes to wait

  // Set under the queue's lock.
  std::list<Ref<CommandEvent>>::iterator position_;
  std::uint64_t number_ = 0;  // in the order of its queue
  bool follows_all_earlier_ = false;
};

}  // namespace refcl
