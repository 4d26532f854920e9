// Workers with one thread.
#include <memory>

#include "runtime/exec/thread.hpp"
#include "runtime/exec/workers.hpp"
#include "support/guarded.hpp"

namespace refcl {
namespace {

class SingleWorker final : public Workers {
 public:
  SingleWorker() {
    start_thread("refcl-worker", [this] { serve(); });
  }

  void submit(Task& task) override {
    tasks_.with_lock([&](TaskList& tasks) { tasks.push(task); });
    submitted_.notify_one();
  }

  void parallel_for(std::uint64_t count, Loop& loop) override { loop.run(0, count); }

 private:
  [[noreturn]] void serve() {
    while (true) {
      tasks_.wait(submitted_, [](const TaskList& tasks) { return !tasks.empty(); });
      const ArenaSlot slot = take_slot();
      tasks_.with_lock([](TaskList& tasks) { return &tasks.pop(); })->run();
    }
  }

  Guarded<TaskList> tasks_;
  std::condition_variable submitted_;
};

}  // namespace

Workers* start_single_worker() { return std::make_unique<SingleWorker>().release(); }

}  // namespace refcl
