#include "runtime/exec/worker_threads.hpp"

#include <sched.h>

#include <algorithm>
#include <thread>

#include "runtime/exec/thread.hpp"
#include "support/clock.hpp"

namespace refcl {
namespace {

// Covers what an application does between two launches, even from an interpreter.
constexpr std::uint64_t kLingerNanoseconds = 80'000;

thread_local int own_rank = -1;

}  // namespace

void WorkerThreads::start() {
  members_.front().state = State::called;
  start_member(0);
}

void WorkerThreads::start_member(int rank) {
  start_thread_("refcl-worker", [this, rank] { serve(rank); });
}

void WorkerThreads::need_more(int count) noexcept {
  const int before = needed_.fetch_add(count);
  call(std::max(before, 0), std::max(before + count, 1));
}

// Waking takes microseconds, so the caller wakes two threads at most, and each of those goes on with the rest.
void WorkerThreads::call(int first, int end) noexcept {
  int woken = 0;
  for (int rank = first; rank < end && rank < std::ssize(members_) && woken < 2; ++rank) {
    Member& member = members_[rank];
    if (member.state == State::called) continue;
    member.callers_cpu.store(rank == own_rank ? -1 : sched_getcpu(), std::memory_order_relaxed);
    const State was = member.state.exchange(State::called);
    if (was == State::asleep) {
      std::unique_lock(member.mutex).unlock();  // it is now before its test of the state, or waits
      member.woken.notify_one();
      ++woken;
    } else if (was == State::unborn) {
      try {
        start_member(rank);
        ++woken;
      } catch (const std::exception&) {
        member.state = State::unborn;
        return;
      }
    }
  }
}

void WorkerThreads::serve(int rank) {
  own_rank = rank;
  Member& member = members_[rank];
  // The last would keep the application's thread off the only core that is left for it.
  const std::uint64_t linger = rank + 1 < std::ssize(members_) ? kLingerNanoseconds : 0;
  while (true) {
    call(rank + 1, needed_);
    State state = State::awake;
    do {
      member.state = state = State::awake;
      // Linux often wakes a thread on its waker's CPU, and takes many milliseconds to part the two.
      if (sched_getcpu() == member.callers_cpu.load(std::memory_order_relaxed)) change_cpu(members_.size());
      work_(rank);
      // It yields, because what it has just finished may have woken a thread that needs this core.
      const std::uint64_t deadline = now_nanoseconds() + linger;
      while (member.state != State::called && now_nanoseconds() < deadline) std::this_thread::yield();
    } while (!member.state.compare_exchange_strong(state, State::asleep));
    std::unique_lock lock(member.mutex);
    member.woken.wait(lock, [&] { return member.state == State::called; });
  }
}

}  // namespace refcl
