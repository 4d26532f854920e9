// Workers in a oneTBB arena: all of librefcl-workers.so.
//
// All places in the arena are kept for threads of our own. oneTBB's workers would all wake for the smallest command,
// and end the process when the system refuses one of them.
#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <thread>
#include <utility>

#include "runtime/exec/worker_threads.hpp"
#include "runtime/exec/workers.hpp"
#include "support/sanitizers.hpp"

namespace refcl {
namespace {

// ThreadSanitizer cannot see how the packaged oneTBB passes work between threads, so each hand-off is declared.
using sanitizers::hand_over;
using sanitizers::take_over;

thread_local bool is_in_task = false;

class ArenaWorkers final : public Workers {
 public:
  ArenaWorkers(int threads, StartThread* start)
      : threads_(threads), arena_(threads, threads), pool_(threads, start, [this](int rank) { work(rank); }) {
    arena_.initialize();
    pool_.start();
  }

  void submit(Task& task) override {
    hand_over(&task);
    arena_.enqueue(tasks_.defer([this, &task] {
      take_over(&task);
      is_in_task = true;
      if (task.run()) pool_.need_fewer(1);
      is_in_task = false;
    }));
    pool_.need_more(1);
  }

  void withdraw() noexcept override { pool_.need_fewer(1); }

  void parallel_for(std::uint64_t count, Loop& loop) override {
    const ArenaSlot slot = is_in_task ? ArenaSlot() : try_take_slot();
    if (!is_in_task && !slot) return loop.run(0, count);
    const Help help(*this, static_cast<int>(std::clamp<std::uint64_t>(count, 1, threads_) - 1));
    arena_.execute([&] { fan_out(count, loop); });
  }

 private:
  // Keeps more threads in the arena while it lasts.
  class Help {
   public:
    Help(ArenaWorkers& workers, int count)
        : pool_(workers.pool_), count_(count), never_run_(workers.tasks_.defer([] {})) {
      pool_.need_more(count_);
    }
    ~Help() { pool_.need_fewer(count_); }

   private:
    WorkerThreads& pool_;
    const int count_;
    const tbb::task_handle never_run_;
  };

  // A wait runs the arena's tasks until none is unfinished. The last thread uses the slot of waiting threads.
  void work(int rank) noexcept {
    const ArenaSlot slot = rank + 1 == threads_ ? take_slot() : ArenaSlot();
    while (true) {
      try {
        return arena_.execute([&] { tasks_.wait(); });
      } catch (const std::exception&) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));  // oneTBB needs memory for a new thread
      }
    }
  }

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

  const int threads_;
  tbb::task_arena arena_;
  // Isolated from the application's own task groups, whose cancellation would reach it otherwise.
  tbb::task_group_context context_{tbb::task_group_context::isolated, tbb::task_group_context::concurrent_wait};
  tbb::task_group tasks_{context_};
  WorkerThreads pool_;
};

}  // namespace
}  // namespace refcl

refcl::Workers* refcl_start_workers(unsigned threads, refcl::StartThread* start) {
  return std::make_unique<refcl::ArenaWorkers>(static_cast<int>(threads), start).release();
}
