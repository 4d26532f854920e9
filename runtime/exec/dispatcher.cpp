#include "runtime/exec/dispatcher.hpp"

#include <sched.h>

#include "runtime/exec/thread.hpp"
#include "support/log.hpp"
#include "support/spin.hpp"

namespace refcl {
namespace {

struct Running {
  Dispatcher* dispatcher = nullptr;
  std::uint64_t turn = 0;
};
thread_local Running running;

}  // namespace

void Dispatcher::start() {
  const std::scoped_lock lock(mutex_);
  if (threads_ == 0) add_thread();
}

void Dispatcher::post(Callbacks&& callbacks) noexcept {
  if (callbacks.empty()) return;
  std::unique_lock lock(mutex_);
  due_.splice(due_.end(), callbacks);
  posters_cpu_ = sched_getcpu();
  summon_and_unlock(lock);
  ++posts_;  // only now, so that a lingering thread finds the lock free
}

void Dispatcher::expect_post() noexcept { waiters_cpu_.store(sched_getcpu(), std::memory_order_relaxed); }

void Dispatcher::step_aside() noexcept {
  Dispatcher* self = running.dispatcher;
  if (self == nullptr) return;
  std::unique_lock lock(self->mutex_);
  if (self->turn_ != running.turn) return;
  self->turn_ = 0;
  self->summon_and_unlock(lock);
}

void Dispatcher::add_thread() {
  start_thread(thread_name_, [this] { serve(); });
  ++threads_;
  ++idle_;
}

// Keeps the invariant that while callbacks are due, some thread is about to take the turn or is timing it.
// A thread that woke on this core with the lock still held would only go back to sleep on it.
void Dispatcher::summon_and_unlock(std::unique_lock<std::mutex>& lock) noexcept {
  const bool is_needed = !due_.empty() && !is_lingering_ && (turn_ == 0 || watching_ == 0);
  try {
    if (is_needed && idle_ == 0) add_thread();
  } catch (const std::exception&) {
    if (turn_ == 0) print_message("warning: no thread can be started, so callbacks wait behind one that is blocked");
  }
  lock.unlock();
  if (is_needed) changed_.notify_one();
}

void Dispatcher::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    if (due_.empty()) {
      if (idle_ > kMaxIdleThreads) break;
      changed_.wait(lock);
    } else if (const auto deadline = turn_start_ + kPatience; turn_ != 0 && Clock::now() < deadline) {
      ++watching_;
      changed_.wait_until(lock, deadline);
      --watching_;
    } else {
      run_next(lock);
      const int cpu = sched_getcpu();
      if (due_.empty() && !is_lingering_ && cpu != posters_cpu_ && cpu != waiters_cpu_) linger(lock);
    }
  }
  --idle_;
  --threads_;
}

// The application often answers a callback with work that has another, so a thread stays awake for a moment. On the
// application's CPU or the poster's, that would only keep them waiting.
void Dispatcher::linger(std::unique_lock<std::mutex>& lock) {
  const std::uint64_t deadline = now_nanoseconds() + kSpinNanoseconds;
  is_lingering_ = true;
  do {
    const std::uint64_t seen = posts_;
    lock.unlock();
    spin_until(deadline, [&] { return posts_ != seen; });
    lock.lock();
  } while (due_.empty() && now_nanoseconds() < deadline);
  is_lingering_ = false;
}

void Dispatcher::run_next(std::unique_lock<std::mutex>& lock) {
  Callbacks next;
  next.splice(next.end(), due_, due_.begin());
  turn_ = ++turns_;
  turn_start_ = Clock::now();
  running = {this, turn_};
  --idle_;
  summon_and_unlock(lock);

  next.front()();
  next.clear();  // may drop the last reference to an object, which may post
  lock.lock();

  ++idle_;
  if (turn_ == running.turn) turn_ = 0;
}

}  // namespace refcl
