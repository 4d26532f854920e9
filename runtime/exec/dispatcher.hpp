// Runs the application's callbacks on threads of its own, with no lock held.
//
// Callbacks start in the order in which they were posted, and one at a time: the running one holds the turn. It
// loses the turn to a spare thread when it blocks in the driver, or when it has run for a second.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>

namespace refcl {

// A list, so that posting cannot fail.
using Callbacks = std::list<std::function<void()>>;

// Its threads never end, so a dispatcher is never destroyed.
class Dispatcher {
 public:
  explicit Dispatcher(const char* thread_name) : thread_name_(thread_name) {}

  // Makes sure of a first thread, or throws. Comes before the first post.
  void start();

  // The dispatcher's lock is a leaf: this may be called under any other.
  void post(Callbacks&& callbacks) noexcept;
  void post(std::function<void()> callback) { post(Callbacks{std::move(callback)}); }

  // The calling thread has registered a callback, and may be waiting for it.
  void expect_post() noexcept;

  // Called before any thread blocks. If it is running a callback, those behind it go on without it.
  static void step_aside() noexcept;

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds kPatience{1};
  static constexpr unsigned kMaxIdleThreads = 2;

  void add_thread();
  void serve();
  void run_next(std::unique_lock<std::mutex>& lock);
  void linger(std::unique_lock<std::mutex>& lock);
  void summon_and_unlock(std::unique_lock<std::mutex>& lock) noexcept;

  const char* const thread_name_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Callbacks due_;
  std::uint64_t turns_ = 0;
  std::uint64_t turn_ = 0;  // of the callback that holds back the others, or 0
  Clock::time_point turn_start_;
  unsigned threads_ = 0;
  unsigned idle_ = 0;      // threads that are not in a callback
  unsigned watching_ = 0;  // those of them that wait for the turn to run out
  int posters_cpu_ = -1;
  std::atomic<int> waiters_cpu_ = -1;
  bool is_lingering_ = false;  // one of them is awake, and watches `posts_`
  std::atomic<std::uint64_t> posts_ = 0;
};

}  // namespace refcl
