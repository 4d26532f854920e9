#include "cli/support/interruption.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <mutex>
#include <set>
#include <thread>

#include "support/words.hpp"

namespace refcl::cli {
namespace {

constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP};

std::atomic<int> first_signal = 0;
sigset_t caught;

// Those from before this program was executed, such as the `tee` of a shell's `2> >(tee log)`.
std::set<pid_t> inherited_children;

// Ended ones too, until they are reaped.
std::set<pid_t> children() {
  std::set<pid_t> found;
  siginfo_t info;
  const auto is_child = [&](idtype_t type, pid_t id) {
    return waitid(type, id, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
  };
  if (!is_child(P_ALL, 0)) return found;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    if (pid_t id = 0; parse_number(entry.path().filename().string(), id) && is_child(P_PID, id)) found.insert(id);
  }
  return found;
}

// The alarm ends a command that is blocked where it cannot notice, as in a write to a full pipe.
void on_signal(int signal) {
  if (note_signal(signal)) alarm(kTimeToEnd.count() + 1);
}

}  // namespace

void prepare_for_children() {
  static std::once_flag once;
  std::call_once(once, [] {
    inherited_children = children();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigemptyset(&caught);
    for (const int signal : kSignals) {
      struct sigaction inherited = {};
      if (sigaction(signal, nullptr, &inherited) != 0 || inherited.sa_handler == SIG_IGN) continue;
      sigaddset(&caught, signal);
      std::signal(signal, on_signal);
    }
  });
}

void restore_interruption_signals() {
  for (const int signal : kSignals) {
    if (sigismember(&caught, signal) == 1) std::signal(signal, SIG_DFL);
  }
}

bool note_signal(int signal) {
  if (sigismember(&caught, signal) != 1) return false;
  int none = 0;
  first_signal.compare_exchange_strong(none, signal);
  return true;
}

void forget_interruption() { first_signal = 0; }

int interruption() { return first_signal; }

void throw_if_interrupted() {
  if (interruption() != 0) throw Interrupted();
}

// Each generation comes into view when the one before has ended.
void end_descendants(std::chrono::steady_clock::time_point deadline) {
  std::set<pid_t> asked;
  for (bool has_any = true; has_any; std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
    has_any = false;
    for (const pid_t child : children()) {
      if (inherited_children.contains(child)) continue;
      const bool is_late = std::chrono::steady_clock::now() >= deadline;
      const bool is_out_of_reach =
          (is_late || asked.insert(child).second) && kill(child, is_late ? SIGKILL : SIGTERM) != 0;
      has_any |= waitpid(child, nullptr, WNOHANG) == child || !is_out_of_reach;
    }
  }
}

int end_by_signal(int signal) {
  prctl(PR_SET_DUMPABLE, 0);  // a core file of this process would replace the application's
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
  return 128 + signal;  // as in a container's first process
}

}  // namespace refcl::cli
