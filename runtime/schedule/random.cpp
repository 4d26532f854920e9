// The `random` schedule.
//
// Commands run on one thread, and only while the application is inside a call: early, in a call that grants some
// turns and waits until they are used, or late, in a wait, which ends as soon as its event has finished. So for an
// application with one thread, the seed and its calls decide everything. Only if it makes no call for a long time does
// the work go on by itself, as flushed work must.
#include <algorithm>
#include <array>
#include <chrono>
#include <limits>
#include <memory>
#include <random>
#include <thread>

#include "runtime/core/commands/effect.hpp"
#include "runtime/core/graph/queue.hpp"
#include "runtime/exec/thread.hpp"
#include "runtime/schedule/ready_commands.hpp"
#include "runtime/schedule/schedules.hpp"

namespace refcl {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr Clock::duration kPatience = 10s;
constexpr Clock::duration kPatienceAfterFlush = 1s;
constexpr Clock::duration kPatienceWithCallbacks = 2ms;
constexpr std::uint64_t kMaxBacklog = 1024;
constexpr std::size_t kEveryTurn = std::numeric_limits<std::size_t>::max();

// A kernel may wait for the host through fine-grained SVM, so the host must not wait for it unasked.
bool may_wait_for_host(const CommandEvent& event) {
  const Command* command = event.command();
  return command != nullptr && command->place() == Command::Place::worker && command->may_meet_host();
}

struct QueuePriority {
  std::uint64_t value;
};

// Puts a thread to sleep now and then, so that it loses a race that it usually wins. The first sleeps outlast a
// program's "short sleep" even on a busy machine. Later ones are short and rare, or a program with many callbacks would
// crawl.
class CallbackDelays {
 public:
  explicit CallbackDelays(std::uint64_t seed) : state_({std::mt19937_64(seed)}) {}

  void maybe_sleep() {
    std::this_thread::sleep_for(state_.with_lock([](State& state) {
      constexpr std::uint64_t kOften = 32;
      ++state.occasions;
      const std::uint64_t odds = state.occasions == 1 ? 1 : state.occasions <= kOften ? 2 : 1024;
      return state.numbers() % odds == 0 ? std::exchange(state.sleep, std::max(state.sleep / 2, 20ms)) : 0ms;
    }));
  }

 private:
  struct State {
    std::mt19937_64 numbers;
    std::uint64_t occasions = 0;
    std::chrono::milliseconds sleep = 240ms;
  };

  Guarded<State> state_;
};

class RandomSchedule final : public Schedule {
 public:
  explicit RandomSchedule(std::uint64_t seed)
      : numbers_(seed),
        // Consecutive seeds go through all combinations of the three, so that a few runs try each.
        early_percent_(std::array{0U, 100U, 0U, 40U}[seed % 4]),
        order_(static_cast<Order>(seed % 3)),
        callbacks_come_late_(seed % 5 % 2 == 1),
        callback_delays_(numbers_()) {
    start_thread("refcl-schedule", [this] { serve(); });
  }

  bool hold(const Submission& submission) override {
    const std::scoped_lock lock(mutex_);
    if (submission.command != nullptr && submission.command->place() >= Command::Place::callbacks)
      has_callbacks_ = true;
    commands_.assign_rank(submission.event, priority_in(*submission.event.queue()));
    return false;
  }

  bool take(CommandEvent& event) override {
    const std::scoped_lock lock(mutex_);
    commands_.add(event);
    changed_.notify_one();
    return true;
  }

  void work_added() override {
    std::unique_lock lock(mutex_);
    last_call_ = Clock::now();
    if (numbers_() % 100 < early_percent_) return grant(lock, early_percent_ == 100 ? kEveryTurn : 1 + numbers_() % 3);
    if (commands_.enqueued() - started_ > kMaxBacklog) grant(lock, 1);
  }

  void flush(Queue& /*queue*/) override {
    const std::scoped_lock lock(mutex_);
    last_call_ = Clock::now();
    was_flushed_ = true;
    changed_.notify_one();
  }

  void poll() override {
    std::unique_lock lock(mutex_);
    grant(lock, 1);
  }

  void wait_began(const Event& event) override {
    const std::scoped_lock lock(mutex_);
    awaited_.push_back(&event);
    changed_.notify_one();
  }

  // The next call must find the thread at rest, or what it sees would depend on timing.
  void wait_ended(const Event& event) override {
    std::unique_lock lock(mutex_);
    awaited_.erase(std::ranges::find(awaited_, &event));
    last_call_ = Clock::now();
    was_flushed_ = false;
    rested_.wait(lock, [&] { return running_ != &event; });
  }

  void callback_added() override {
    {
      const std::scoped_lock lock(mutex_);
      has_callbacks_ = true;
    }
    work_added();
    changed_.notify_one();
    if (!callbacks_come_late_) callback_delays_.maybe_sleep();
  }

  void before_callback() override {
    if (callbacks_come_late_) callback_delays_.maybe_sleep();
  }

  std::optional<std::uint64_t> draw() override {
    const std::scoped_lock lock(mutex_);
    return numbers_();
  }

 private:
  enum class Order { newest_first, shuffled, queue_by_queue };

  std::uint64_t priority_in(const Queue& queue) {
    switch (order_) {
      case Order::newest_first: return ~commands_.enqueued();
      case Order::shuffled: return numbers_();
      case Order::queue_by_queue: break;
    }
    constexpr int kHalf = 32;
    const std::uint64_t of_queue = queue.attachments().get<QueuePriority>(QueuePriority{numbers_()}).value;
    return of_queue << kHalf | numbers_() >> kHalf;
  }

  void grant(std::unique_lock<std::mutex>& lock, std::size_t turns) {
    turns_ = std::max(turns_, turns);
    changed_.notify_one();
    rested_.wait(lock, [&] { return running_ != nullptr ? runs_unattended_ : turns_ == 0 || commands_.empty(); });
    turns_ = 0;
  }

  bool is_wanted() const {
    return turns_ != 0 ||
           std::ranges::any_of(awaited_, [](const Event* event) { return event->status() > CL_COMPLETE; });
  }

  Clock::time_point deadline() const {
    if (has_callbacks_) return last_call_ + kPatienceWithCallbacks;
    return last_call_ + (was_flushed_ ? kPatienceAfterFlush : kPatience);
  }

  [[noreturn]] void serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      if (commands_.empty()) {
        changed_.wait(lock);
      } else if (const Clock::time_point due = deadline(); !is_wanted() && Clock::now() < due) {
        changed_.wait_until(lock, due);
      } else {
        run_first(lock);
      }
    }
  }

  void run_first(std::unique_lock<std::mutex>& lock) {
    CommandEvent& event = commands_.take_first();
    const bool application_waits = is_wanted();
    ++started_;
    if (turns_ != 0) --turns_;
    running_ = &event;
    runs_unattended_ = may_wait_for_host(event);
    if (runs_unattended_) rested_.notify_all();
    lock.unlock();
    event.start_here();
    lock.lock();
    running_ = nullptr;
    if (application_waits) last_call_ = Clock::now();
    rested_.notify_all();
  }

  std::mutex mutex_;
  std::mt19937_64 numbers_;  // the standard fixes its sequence, though not those of its distributions
  const unsigned early_percent_;
  const Order order_;
  const bool callbacks_come_late_;  // or else early: before the call that registers them has returned
  CallbackDelays callback_delays_;

  std::condition_variable changed_;
  std::condition_variable rested_;
  ReadyCommands commands_;
  std::uint64_t started_ = 0;
  std::size_t turns_ = 0;
  std::vector<const Event*> awaited_;
  const Event* running_ = nullptr;
  bool runs_unattended_ = false;
  Clock::time_point last_call_ = Clock::now();
  bool was_flushed_ = false;
  bool has_callbacks_ = false;
};

}  // namespace

Schedule* start_random_schedule(std::uint64_t seed) { return std::make_unique<RandomSchedule>(seed).release(); }

}  // namespace refcl
