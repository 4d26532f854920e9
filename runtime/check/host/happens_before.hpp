// The order that the application has given its commands, whatever order they happened to run in.
//
// It has two sources. One is the graph of queues and wait lists: commands are laid into chains, in each of which one
// precedes the next, and a command has a vector clock with the last command of each other chain that precedes it.
// The other is the host: a command that it has learnt the end of precedes all that it enqueues or unblocks later.
// The application's own locks cannot be seen, so what one of its threads has learnt counts as known to all.
//
// Nothing here is thread-safe; the checker's lock covers it.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "runtime/check/report/call_stack.hpp"
#include "runtime/core/context/observer.hpp"

namespace refcl::check {

using Time = std::uint64_t;  // counts the host's actions
inline constexpr Time kNever = std::numeric_limits<Time>::max();

class Step;
using StepRef = std::shared_ptr<Step>;

// A command or a user event.
class Step {
 public:
  Step() = default;
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  ~Step() {
    if (chain_) --chain_->live_steps;
  }

  std::string name;    // "clEnqueueReadBuffer" or "kernel 'blur'"
  std::string kernel;  // if it is one
  bool frees_svm = false;
  const CallStack* stack = nullptr;

  // Called once each: when no user event holds the command back any more, and when the application can know that it
  // has finished.
  std::vector<std::function<void()>> when_unblocked;
  std::vector<std::function<void()>> when_known;

  Time enqueued() const { return enqueued_; }
  bool is_known() const { return learnt_[kPolled] != kNever; }

 private:
  friend class HappensBefore;
  static constexpr std::size_t kSynchronized = 0;
  static constexpr std::size_t kPolled = 1;  // or synchronized

  struct Chain {
    std::uint64_t length = 0;
    std::atomic<std::size_t> live_steps = 0;  // an event may take its step along outside the lock
    std::uint64_t synchronized_length = 0;
    Time synchronized_at = 0;
    std::uint64_t clock_since = 0;  // the steps from this position on share one clock
    std::array<std::deque<std::weak_ptr<Step>>, 2> unlearnt;
    std::size_t next_sweep = 0;

    bool was_synchronized(std::uint64_t position, Time before) const {
      return synchronized_length >= position && synchronized_at < before;
    }
  };
  using Clock = std::map<std::shared_ptr<Chain>, std::uint64_t>;

  Time enqueued_ = 0;
  Time released_ = kNever;  // when its kernel first released something through fine-grained SVM
  Time horizon_ = 0;        // what the host had learnt by then precedes this
  std::array<Time, 2> learnt_ = {kNever, kNever};
  std::vector<StepRef> predecessors_;  // until it starts
  std::size_t blockers_ = 0;
  std::vector<std::weak_ptr<Step>> blocked_;
  bool has_finished_ = false;
  std::shared_ptr<Chain> chain_;  // from when it starts
  std::uint64_t position_ = 0;    // from 1
  std::shared_ptr<const Clock> clock_;
};

class HappensBefore {
 public:
  enum class Order { none, by_status_query, guaranteed };

  static const StepRef& step_of(const Event& event);

  // In this sequence for a command. Between the first two, the caller may fill in the step.
  const StepRef& enqueue(const Submission& submission);
  static void announce_if_unblocked(const StepRef& step);
  void start(const StepRef& step);
  void finish(Step& step);

  void settle(const UserEvent& event);

  // The host knows that the step has finished, or only that it has started.
  void learn(Step& step, bool has_finished, Observer::Knowledge how);

  // A running kernel is about to release through fine-grained SVM. The host's acquires cannot be seen, so it counts as
  // having made one. A kernel that has itself acquired there follows all that was released by its end.
  void release(Step& step);
  void acquire(Step& step) { step.horizon_ = ++now_; }
  static bool follows_release(const Step& releaser, const Step& other) { return releaser.released_ < other.horizon_; }

  // Steps whose end implies that of all in the queue.
  static std::vector<StepRef> last_steps(const Queue& queue);

  // `earlier` has finished and `later` has started.
  static Order order(const Step& earlier, const Step& later);

  // Whether the step precedes every command that has yet to finish, and all that are still to come.
  bool precedes_all(const Step& step, Order at_least) const;

 private:
  struct QueueSteps;

  void sweep(QueueSteps& queue);
  static Step::Clock merge_clocks(const Step& step);
  static void place(const StepRef& step, std::shared_ptr<Step::Chain> chain);
  void learn_chain(Step::Chain& chain, std::uint64_t length, std::size_t level);

  Time now_ = 0;
  std::set<Time> unfinished_;
};

}  // namespace refcl::check
