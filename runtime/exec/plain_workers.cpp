// Workers without oneTBB: threads that take tasks in turn, and pieces of loops from a shared counter.
#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <list>
#include <memory>

#include "runtime/exec/thread.hpp"
#include "runtime/exec/workers.hpp"
#include "support/spin.hpp"

namespace refcl {
namespace {

class SharedLoop {
 public:
  SharedLoop(std::uint64_t count, Loop& loop, unsigned threads) : count_(count), loop_(loop), threads_(threads) {}

  // Pieces shrink towards the end, so that the threads finish together.
  void take_part() {
    for (std::uint64_t begin = next_; begin < count_;) {
      const std::uint64_t end = begin + std::max<std::uint64_t>((count_ - begin) / (4 * threads_), 1);
      if (!next_.compare_exchange_weak(begin, end)) continue;
      loop_.run(begin, end);
      begin = next_;
    }
  }

  // Under the workers' lock.
  unsigned helpers_wanted = 0;
  std::atomic<unsigned> helpers = 0;

 private:
  const std::uint64_t count_;
  Loop& loop_;
  const unsigned threads_;
  std::atomic<std::uint64_t> next_ = 0;
};

class PlainWorkers final : public Workers {
 public:
  explicit PlainWorkers(unsigned threads) : threads_(threads) {
    const std::scoped_lock lock(mutex_);
    add_thread();
  }

  void submit(Task& task) override {
    std::unique_lock lock(mutex_);
    tasks_.push(task);
    call_and_unlock(1, lock);
  }

  void parallel_for(std::uint64_t count, Loop& loop) override {
    if (threads_ == 1 || count <= 1) return loop.run(0, count);
    std::list<SharedLoop> own;
    const auto shared = own.emplace(own.end(), count, loop, threads_);
    shared->helpers_wanted = static_cast<unsigned>(std::min<std::uint64_t>(count, threads_) - 1);
    std::unique_lock lock(mutex_);
    loops_.splice(loops_.end(), own);
    call_and_unlock(shared->helpers_wanted, lock);
    shared->take_part();

    spin_until(now_nanoseconds() + kSpinNanoseconds, [&] { return shared->helpers == 0; });
    lock.lock();
    jobs_ -= std::exchange(shared->helpers_wanted, 0);
    helper_left_.wait(lock, [&] { return shared->helpers == 0; });
    own.splice(own.end(), loops_, shared);
  }

 private:
  void add_thread() {
    start_thread("refcl-worker", [this] { serve(); });
    ++started_;
  }

  // A thread starts when it is first needed. If the system refuses one, the others do without it.
  void call_and_unlock(unsigned count, std::unique_lock<std::mutex>& lock) noexcept {
    jobs_ += count;
    try {
      while (started_ < std::min(threads_, busy_ + jobs_)) add_thread();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    }
    lock.unlock();
    while (count-- > 0) job_added_.notify_one();
  }

  [[noreturn]] void serve() {
    while (true) {
      if (threads_ > 1) spin_until(now_nanoseconds() + kSpinNanoseconds, [&] { return jobs_ != 0; });
      std::unique_lock lock(mutex_);
      job_added_.wait(lock, [&] { return jobs_ != 0; });
      --jobs_;
      ++busy_;
      const auto shared = std::ranges::find_if(loops_, &SharedLoop::helpers_wanted);
      shared != loops_.end() ? help_with(*shared, lock) : run_task(lock);
      --busy_;
    }
  }

  void help_with(SharedLoop& shared, std::unique_lock<std::mutex>& lock) {
    --shared.helpers_wanted;
    ++shared.helpers;
    lock.unlock();
    shared.take_part();
    lock.lock();
    if (--shared.helpers == 0) helper_left_.notify_all();
  }

  // One thread means one command at a time, so it shares the slot with a thread that waits.
  void run_task(std::unique_lock<std::mutex>& lock) {
    Task& task = tasks_.pop();
    lock.unlock();
    {
      const ArenaSlot slot = threads_ == 1 ? take_slot() : ArenaSlot();
      task.run();
    }
    lock.lock();
  }

  const unsigned threads_;
  std::mutex mutex_;  // guards the rest
  std::condition_variable job_added_;
  std::condition_variable helper_left_;
  TaskList tasks_;
  std::list<SharedLoop> loops_;
  std::atomic<unsigned> jobs_ = 0;  // the tasks, and the helpers that loops want
  unsigned started_ = 0;
  unsigned busy_ = 0;
};

}  // namespace

Workers* start_plain_workers(unsigned threads) { return std::make_unique<PlainWorkers>(threads).release(); }

}  // namespace refcl
