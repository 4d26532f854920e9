// Workers in a oneTBB arena: all of librefcl-workers.so.
#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <oneapi/tbb/task_scheduler_observer.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <utility>

#include "runtime/exec/thread.hpp"
#include "runtime/exec/workers.hpp"

#ifdef THREAD_SANITIZER_HAND_OFFS
#include <sanitizer/tsan_interface.h>
#endif

namespace refcl {
namespace {

// ThreadSanitizer cannot see how the packaged oneTBB passes work between threads, so each hand-off is declared.
#ifdef THREAD_SANITIZER_HAND_OFFS
void hand_over(void* token) { __tsan_release(token); }
void take_over(void* token) { __tsan_acquire(token); }
#else
void hand_over(void*) {}
void take_over(void*) {}
#endif

// oneTBB keeps one of its allowed threads for a caller that waits: that is the seat. Threads of our own stand in there,
// and take any other places that oneTBB may not fill.
unsigned own_threads(unsigned threads) {
  const auto allowed = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  return threads - (std::min(threads, static_cast<unsigned>(allowed)) - 1);
}

class SignalGuard final : public tbb::task_scheduler_observer {
 public:
  explicit SignalGuard(tbb::task_arena& arena) : tbb::task_scheduler_observer(arena) {}

  void on_scheduler_entry(bool is_worker) override {
    thread_local bool is_guarded = false;
    if (is_worker && !std::exchange(is_guarded, true)) leave_signals_to_the_application();
  }
};

// How much the stand-in is needed. Raising it to what it already is costs one load.
class Need {
 public:
  enum Level { none, perhaps, now };

  void raise(Level level) {
    if (level_ >= level) return;
    {
      const std::scoped_lock lock(mutex_);
      level_ = std::max(level_.load(), level);
    }
    raised_.notify_one();
  }

  // Sleeps until it is `now`, or has been `perhaps` for a while. Returns which, and starts over.
  Level await() {
    std::unique_lock lock(mutex_);
    raised_.wait(lock, [&] { return level_ != none; });
    raised_.wait_for(lock, std::chrono::milliseconds(10), [&] { return level_ == now; });
    return level_.exchange(none);
  }

 private:
  std::mutex mutex_;
  std::condition_variable raised_;
  std::atomic<Level> level_ = none;
};

thread_local bool is_in_task = false;

class ArenaWorkers final : public Workers {
 public:
  ArenaWorkers(unsigned threads, unsigned own) : threads_(threads), arena_(static_cast<int>(threads), own) {
    arena_.initialize();
    guard_.observe();
  }

  void add_stand_in() {
    start_thread("refcl-worker", [this] {
      while (true) {
        if (need_.await() != Need::now && unfinished_ == 0) continue;
        const Seat seat = await_seat();
        arena_.execute([&] { tasks_.wait(); });
      }
    });
  }

  void add_permanent_thread() {
    start_thread("refcl-worker", [this] {
      arena_.execute([] {
        // A wait runs the arena's tasks and sleeps when there are none. This one never ends.
        tbb::task_group group;
        const tbb::task_handle never_run = group.defer([] {});
        group.wait();
      });
    });
  }

  void submit(Task& task) override {
    hand_over(&task);
    tbb::task_handle handle = tasks_.defer([this, &task] {
      take_over(&task);
      is_in_task = true;
      task.run();
      is_in_task = false;
      --unfinished_;
    });
    const bool all_are_busy = ++unfinished_ >= threads_;
    arena_.enqueue(std::move(handle));
    // Even a single task may find no worker: an application that uses oneTBB shares them, and can keep them all.
    need_.raise(all_are_busy ? Need::now : Need::perhaps);
  }

  void parallel_for(std::uint64_t count, Loop& loop) override {
    if (is_in_task) {
      need_.raise(Need::now);
      fan_out(count, loop);
    } else if (const Seat seat = try_seat()) {
      arena_.execute([&] { fan_out(count, loop); });
    } else {
      loop.run(0, count);
    }
  }

 private:
  static void fan_out(std::uint64_t count, Loop& loop) {
    using Range = tbb::blocked_range<std::uint64_t>;
    char fork = 0;
    char join = 0;
    hand_over(&fork);
    // Isolated, or this thread could take a piece of another command and hold back the completion of its own.
    tbb::this_task_arena::isolate([&] {
      tbb::parallel_for(Range(0, count), [&](const Range& piece) {
        take_over(&fork);
        loop.run(piece.begin(), piece.end());
        hand_over(&join);
      });
    });
    take_over(&join);
  }

  const unsigned threads_;
  tbb::task_arena arena_;
  SignalGuard guard_{arena_};
  // Isolated from the application's own task groups, whose cancellation would reach it otherwise.
  tbb::task_group_context context_{tbb::task_group_context::isolated, tbb::task_group_context::concurrent_wait};
  tbb::task_group tasks_{context_};
  std::atomic<std::size_t> unfinished_ = 0;
  Need need_;
};

}  // namespace
}  // namespace refcl

refcl::Workers* refcl_start_workers(unsigned threads) {
  const unsigned own = refcl::own_threads(threads);
  // Never freed, even if a thread fails to start: those before it are in the arena.
  auto* workers = std::make_unique<refcl::ArenaWorkers>(threads, own).release();
  workers->add_stand_in();
  for (unsigned i = 1; i < own; ++i) workers->add_permanent_thread();
  return workers;
}
