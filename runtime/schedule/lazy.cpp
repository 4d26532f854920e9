// The schedules that hold commands back until the application asks for them.
#include <link.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "runtime/core/commands/effect.hpp"
#include "runtime/core/graph/queue.hpp"
#include "runtime/exec/thread.hpp"
#include "runtime/schedule/schedules.hpp"

namespace refcl {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// Long enough to outlast a program's "short sleep". But one that waits for callbacks may do so thousands of times.
constexpr Clock::duration kDelay = 100ms;
constexpr Clock::duration kDelayWithCallbacks = 5ms;

bool uses_host_memory(const Submission& submission) {
  if (submission.command == nullptr || submission.caller_waits) return false;
  return std::ranges::any_of(submission.command->effects(), [](const Effect& effect) {
    if (effect.operand.storage() == nullptr) return true;
    const SvmDetails* svm = svm_details_of(*effect.operand.storage());
    return svm != nullptr ? svm->needs_mapping() : effect.operand.memory->host_pointer() != nullptr;
  });
}

// DPC++ flushes another queue only if its event is CL_QUEUED, which its own adapter reports as CL_SUBMITTED. A SYCL
// program can do nothing about that, and the drivers that it runs on flush by themselves.
bool is_under_dpcpp() {
  const auto is_adapter = [](dl_phdr_info* library, std::size_t, void*) -> int {
    return std::string_view(library->dlpi_name).find("/libur_adapter_opencl.so") != std::string_view::npos;
  };
  return dl_iterate_phdr(is_adapter, nullptr) != 0;
}

void flush_other_queues(const Submission& submission) {
  for (const Ref<Event>& event : submission.wait_list) {
    if (event->queue() != nullptr && event->queue() != submission.event.queue()) event->queue()->flush();
  }
}

class LazySchedule final : public Schedule {
 public:
  enum class Scope { every_command, host_access };

  explicit LazySchedule(Scope scope) : scope_(scope) {
    start_thread("refcl-schedule", [this] { release_when_due(); });
  }

  bool hold(const Submission& submission) override {
    if (submission.command != nullptr && submission.command->place() >= Command::Place::callbacks) callback_added();
    if (flushes_awaited_queues_) flush_other_queues(submission);
    if (scope_ == Scope::host_access && !uses_host_memory(submission)) return false;
    Held one = {Ref(&submission.event)};
    const std::scoped_lock lock(mutex_);
    // Another thread may have flushed since the command entered its queue, and now be waiting for it.
    if (scope_ == Scope::host_access || submission.event.queue()->flushes() != submission.earlier_flushes) {
      add_flushed(one);
    } else {
      Held& unflushed = unflushed_[submission.event.queue()];
      unflushed.splice(unflushed.end(), one);
    }
    return true;
  }

  void flush(Queue& queue) override {
    const std::scoped_lock lock(mutex_);
    if (auto entry = unflushed_.extract(&queue)) add_flushed(entry.mapped());
  }

  void poll() override { release(); }
  void wait_began(const Event& /*event*/) override { release(); }

  void callback_added() override {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(delay_, kDelayWithCallbacks) != kDelayWithCallbacks) changed_.notify_one();
  }

 private:
  using Held = std::list<Ref<CommandEvent>>;

  void add_flushed(Held& commands) {
    if (flushed_.empty()) {
      flushed_since_ = Clock::now();
      if (is_idle_) changed_.notify_one();
    }
    flushed_.splice(flushed_.end(), commands);
  }

  void release() {
    Held due;
    {
      const std::scoped_lock lock(mutex_);
      due.swap(flushed_);
    }
    for (const Ref<CommandEvent>& event : due) event->release_hold();
  }

  [[noreturn]] void release_when_due() {
    std::unique_lock lock(mutex_);
    while (true) {
      is_idle_ = flushed_.empty();
      if (is_idle_) {
        changed_.wait(lock);
      } else if (const Clock::time_point due = flushed_since_ + delay_; Clock::now() < due) {
        changed_.wait_until(lock, due);
      } else {
        lock.unlock();
        release();
        lock.lock();
      }
    }
  }

  const Scope scope_;
  const bool flushes_awaited_queues_ = is_under_dpcpp();
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<const Queue*, Held> unflushed_;
  Held flushed_;
  Clock::time_point flushed_since_;
  Clock::duration delay_ = kDelay;
  bool is_idle_ = false;
};

}  // namespace

Schedule* start_lazy_schedule() { return std::make_unique<LazySchedule>(LazySchedule::Scope::every_command).release(); }

Schedule* start_late_host_access_schedule() {
  return std::make_unique<LazySchedule>(LazySchedule::Scope::host_access).release();
}

}  // namespace refcl
