// Threads that are called to work by rank: the first when one is needed, the first two for two, and so on.
//
// So a stream of small commands keeps one thread awake, however many cores there are. Each thread but the first starts
// when it is first called, and if the system refuses, the others do without it.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <vector>

#include "runtime/exec/thread.hpp"

namespace refcl {

// Its threads never end, so it is never destroyed once it has started.
class WorkerThreads {
 public:
  // A thread that is called runs `work` with its rank, which must not return while any thread is needed.
  WorkerThreads(int size, StartThread* start, std::function<void(int)> work)
      : start_thread_(start), work_(std::move(work)), members_(size) {}

  // Starts the first thread, or throws.
  void start();

  // That many more or fewer threads are needed. Makes no system call unless one of them sleeps.
  void need_more(int count) noexcept;
  void need_fewer(int count) noexcept { needed_ -= count; }

 private:
  enum class State { unborn, asleep, awake, called };

  struct alignas(64) Member {
    std::atomic<State> state = State::unborn;
    std::atomic<int> callers_cpu = -1;
    std::mutex mutex;
    std::condition_variable woken;
  };

  void call(int first, int end) noexcept;
  void start_member(int rank);
  [[noreturn]] void serve(int rank);

  StartThread* const start_thread_;
  const std::function<void(int)> work_;
  std::vector<Member> members_;
  std::atomic<int> needed_ = 0;  // below zero for a moment, if work is done before it is announced
};

}  // namespace refcl
