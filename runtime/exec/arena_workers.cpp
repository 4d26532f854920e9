// Workers in a oneTBB arena: all of librefcl-workers.so.
#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <oneapi/tbb/task_scheduler_observer.h>

#include <algorithm>
#include <memory>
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

// oneTBB keeps one of its allowed threads for a caller that waits, and enqueued work has no such caller. Threads of
// our own take that place, and any others that oneTBB may not fill.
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

class ArenaWorkers final : public Workers {
 public:
  ArenaWorkers(unsigned threads, unsigned own) : arena_(static_cast<int>(threads), own) {
    arena_.initialize();
    guard_.observe();
  }

  void add_own_thread() {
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
    arena_.enqueue([&task] {
      take_over(&task);
      task.run();
    });
  }

  void parallel_for(std::uint64_t count, Loop& loop) override {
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

 private:
  tbb::task_arena arena_;
  SignalGuard guard_{arena_};
};

}  // namespace
}  // namespace refcl

refcl::Workers* refcl_start_workers(unsigned threads) {
  const unsigned own = refcl::own_threads(threads);
  // Never freed, even if a thread fails to start: those before it are in the arena.
  auto* workers = std::make_unique<refcl::ArenaWorkers>(threads, own).release();
  for (unsigned i = 0; i < own; ++i) workers->add_own_thread();
  return workers;
}
