#include "runtime/startup/startup.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <thread>

#include "runtime/check/checker.hpp"
#include "runtime/core/context/platform.hpp"
#include "runtime/schedule/schedules.hpp"
#include "runtime/watch/watchers.hpp"
#include "support/clock.hpp"
#include "support/journal.hpp"
#include "support/settings/settings.hpp"
#include "support/words.hpp"

namespace refcl {
namespace {

// Like std::call_once, but anew in each process, even if the parent was in the middle of it.
class OncePerProcess {
 public:
  template <class Action>
  void operator()(Action&& action) {
    const pid_t self = getpid();
    while (done_by_ != self) {
      if (begun_by_.exchange(self) == self) {
        std::this_thread::yield();
        continue;
      }
      try {
        action();
      } catch (...) {
        begun_by_ = 0;
        throw;
      }
      done_by_ = self;
    }
  }

 private:
  std::atomic<pid_t> begun_by_ = 0;
  std::atomic<pid_t> done_by_ = 0;
};

std::chrono::steady_clock::time_point deadline_after(double seconds) {
  std::uint64_t start = now_nanoseconds();
  if (const char* given = std::getenv(kStartVariable)) parse_number(given, start);
  return std::chrono::steady_clock::time_point(
      std::chrono::nanoseconds(start + static_cast<std::uint64_t>(seconds * 1e9)));
}

Schedule* start_schedule() {
  const Settings& settings = environment().settings;
  switch (settings.schedule) {
    case ScheduleKind::fast: break;
    case ScheduleKind::serial: return start_serial_schedule();
    case ScheduleKind::lazy: return start_lazy_schedule();
    case ScheduleKind::random: return start_random_schedule(settings.seed);
  }
  return settings.check.has(FindingKind::host_pointer) ? start_late_host_access_schedule() : nullptr;
}

}  // namespace

void start_observers() {
  static OncePerProcess once;
  once([] {
    const Settings& settings = environment().settings;
    if (!settings.check.empty()) add_observer(check::start_checker(settings));
    if (std::getenv(kCheckJournalVariable) != nullptr) add_observer(start_progress());
    if (std::getenv(kCrashMessageVariable) != nullptr) explain_crashes();
    if (!settings.timeline.empty()) add_observer(start_timeline(settings.timeline));
    if (settings.timeout != 0) add_observer(start_hang_watch(deadline_after(settings.timeout), settings.timeout));
  });
}

Engine& start_runtime() {
  start_observers();
  return Engine::start(Platform::instance().threads(), start_schedule);
}

}  // namespace refcl
