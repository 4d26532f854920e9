// Runs the application's commands one at a time, so that nothing changes a command's memory between the two readings.
//
// A command whose predecessors have all finished runs within its enqueue. One that a user event holds back is enqueued
// with a further user event of the recorder's, its gate. The call that frees it opens the gate, and waits for it. So
// the recorder only ever waits for a command that can run. One that itself waits for the host would hang.
#pragma once

#include <condition_variable>
#include <mutex>

#include "oracle/record/job.hpp"
#include "runtime/exec/dispatcher.hpp"

namespace refcl::record {

// The arguments that all enqueue calls have, in the application's form.
struct Request {
  cl_command_queue queue;
  cl_uint wait_count;
  const cl_event* wait_list;
  cl_event* event;
  cl_bool is_blocking = CL_FALSE;
  bool follows_all = false;  // of its queue
  bool is_barrier = false;
};

// The same in the driver's form.
struct Turn {
  const cl_icd_dispatch& calls;
  cl_command_queue queue;
  cl_bool is_blocking;
  cl_uint wait_count;
  const cl_event* wait_list;
  cl_event* event;
};

using Enqueue = std::function<cl_int(const Turn&)>;

class Recorder {
 public:
  // A forked child has one of its own.
  static Recorder& instance();

  // At each new context. If the trace cannot be written, the application goes on without it.
  void begin();

  // A command without a job has no place in the trace, but has one in the order.
  cl_int submit(const Request& request, const std::shared_ptr<Job>& job, const Enqueue& enqueue);

  cl_int settle(const Event& user_event, cl_int status);

  // These wait for the recording too. What the host enqueues afterwards is ordered after what it has waited for.
  void wait_for(const Node& node);
  void finish(const Queue& queue);
  void learn_if_done(const Node& node);

  // Never on the driver's thread, which a command that the callback enqueues may need.
  void call_back(std::function<void()> callback);

  // Gives the callbacks that are due a moment, because many drivers run them before a wait ends.
  void let_callbacks_run();

  // Changes what proxies share.
  template <class Action>
  auto with_lock(Action&& action) {
    const std::scoped_lock lock(mutex_);
    return action();
  }

  void note_release(std::uint64_t storage);

  // Of a call that a launch depends on. The first that fails goes into the trace. Returns the code.
  cl_int note_outcome(const char* function, cl_int code);

 private:
  struct Pending;

  void hold(Pending& pending, std::vector<cl_event> wait_list, const Enqueue& enqueue);
  cl_int run(Pending& pending, const std::function<cl_int()>& start);
  void release_successors(Node& node);
  void await(std::unique_lock<std::mutex>& lock, const Node& node);
  void write(const std::function<void(trace::Writer&)>& action);

  std::mutex mutex_;
  std::condition_variable node_done_;
  Clock host_;
  std::uint64_t recorded_ = 0;
  std::vector<Reading> readings_;  // after the latest command
  std::once_flag has_begun_;
  std::optional<trace::Writer> writer_;
  std::atomic<bool> is_writing_ = false;
  std::atomic<bool> has_noted_refusal_ = false;
  Dispatcher dispatcher_{"refcl-record"};
  std::atomic<std::size_t> callbacks_due_ = 0;
};

}  // namespace refcl::record
