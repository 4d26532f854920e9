#include "cli/support/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <future>
#include <optional>
#include <system_error>

#include "cli/support/executable.hpp"
#include "cli/support/interruption.hpp"
#include "cli/support/own_time.hpp"
#include "support/exit_status.hpp"
#include "support/log.hpp"

namespace refcl::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kPollInterval{10};

template <class Result>
Result checked(Result result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

// A file in memory. Unlike a pipe it never blocks the writer, and nobody has to wait for its last writer to end.
class MemoryFile {
 public:
  MemoryFile() : descriptor_(checked(memfd_create("stream", MFD_CLOEXEC), "memfd_create")) {
    fcntl(descriptor_, F_SETFL, O_APPEND);
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  std::string tail() const {
    constexpr off_t kMostBytes = 1 << 20;
    const off_t size = checked(lseek(descriptor_, 0, SEEK_END), "lseek");
    const off_t start = std::max<off_t>(0, size - kMostBytes);
    std::string text(size - start, '\0');
    text.resize(checked(pread(descriptor_, text.data(), text.size(), start), "pread"));
    return text;
  }

 private:
  int descriptor_;
};

pid_t start(const std::vector<std::string>& words, const Variables& variables, const int (&streams)[3]) {
  const std::vector<char*> arguments = c_strings(words);
  const std::vector<char*> environment = c_strings(variables.entries());
  const pid_t parent = getpid();
  const pid_t child = checked(fork(), "fork");
  if (child != 0) {
    setpgid(child, child);  // on both sides, so that the group exists whichever runs first
    return child;
  }
  setpgid(0, 0);
  // A group of its own does not hear the terminal's Ctrl-C.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() == parent) {
    for (int stream = 0; stream < 3; ++stream) dup2(streams[stream], stream);
    execvpe(arguments.front(), arguments.data(), environment.data());
  }
  _exit(errno == ENOENT ? kNotFound : kNotExecutable);
}

// Leaves the child unreaped, so that its id cannot pass to another process before its group is killed.
void await_end(pid_t child) {
  siginfo_t info;
  while (waitid(P_PID, child, &info, WEXITED | WNOWAIT) < 0 && errno == EINTR) {
  }
}

// A terminal signals the whole process group, except that it tells only a session's leader of a hang-up.
bool is_news_to(pid_t child, const siginfo_t& info) {
  if (info.si_code == SI_KERNEL) return info.si_signo == SIGALRM || (info.si_signo == SIGHUP && getsid(0) == getpid());
  return info.si_signo != SIGCHLD && info.si_pid != child && info.si_pid != getpid();
}

// A debugger or an interpreter that is back at its prompt has taken Ctrl-C as input, and is not meant to end.
bool is_at_a_prompt() {
  termios mode = {};
  return tcgetattr(STDIN_FILENO, &mode) == 0 && (mode.c_lflag & ICANON) == 0;
}

Finished finished_with(int status, Seconds duration) {
  if (WIFEXITED(status)) return {Finished::Cause::exit, WEXITSTATUS(status), "", "", duration};
  return {Finished::Cause::signal, WTERMSIG(status), "", "", duration};
}

// Reaps the orphans that have ended too.
std::optional<int> status_if_ended(pid_t child) {
  int status = 0;
  while (const pid_t ended = checked(waitpid(-1, &status, WNOHANG), "waitpid")) {
    if (ended == child) return status;
  }
  return std::nullopt;
}

}  // namespace

bool TimeLimit::is_over(Seconds elapsed) const {
  return elapsed >= seconds && !(grace_period && grace_period(elapsed - seconds));
}

std::string Finished::ending() const {
  if (cause == Cause::exit) return fmt::format("exited with status {}", code);
  if (cause == Cause::time_limit) return fmt::format("was still running after {:.1f} s", duration.count());
  const char* name = sigabbrev_np(code);
  return name != nullptr ? fmt::format("was killed by SIG{}", name) : fmt::format("was killed by signal {}", code);
}

Finished run_process(const std::vector<std::string>& words, const Variables& variables, const TimeLimit& limit) {
  prepare_for_children();
  throw_if_interrupted();
  std::signal(SIGCHLD, SIG_DFL);  // if it came to us ignored, exit statuses would be thrown away
  const MemoryFile input;
  const MemoryFile output;
  const MemoryFile errors;
  const auto started = Clock::now();
  const pid_t child = start(words, variables, {input.descriptor(), output.descriptor(), errors.descriptor()});

  const std::future<void> ended = std::async(std::launch::async, await_end, child);
  bool in_time = false;
  OwnTime own_time(child, limit.least_turn);
  while (!in_time && interruption() == 0 &&
         !limit.is_over(limit.is_own_time ? own_time.so_far() : Clock::now() - started))
    in_time = ended.wait_for(kPollInterval) == std::future_status::ready;
  const Seconds duration = Clock::now() - started;
  kill(-child, SIGKILL);
  kill(child, SIGKILL);  // it may have left its group
  ended.wait();
  int status = 0;
  checked(waitpid(child, &status, 0), "waitpid");
  while (waitpid(-child, nullptr, 0) > 0) {
  }
  throw_if_interrupted();

  Finished finished = finished_with(status, duration);
  if (!in_time) finished.cause = Finished::Cause::time_limit;
  finished.output = output.tail();
  finished.errors = errors.tail();
  return finished;
}

Finished run_in_foreground(const std::vector<std::string>& words, const Variables& variables, const TimeLimit& limit,
                           const std::function<void()>& poll) {
  prepare_for_children();
  sigset_t taken;
  sigfillset(&taken);
  for (const int stop : {SIGTSTP, SIGTTIN, SIGTTOU}) sigdelset(&taken, stop);  // a shell waits for this process to stop
  static const sigset_t inherited = [&] {
    sigset_t before;
    sigprocmask(SIG_BLOCK, &taken, &before);
    return before;
  }();
  throw_if_interrupted();
  const auto inherited_on_child = std::signal(SIGCHLD, SIG_DFL);
  const auto started = Clock::now();
  const pid_t parent = getpid();
  const pid_t child = checked(fork(), "fork");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGCHLD, inherited_on_child);
    restore_interruption_signals();
    sigprocmask(SIG_SETMASK, &inherited, nullptr);
    _exit(getppid() == parent ? replace_process(words, variables) : kNotExecutable);
  }

  std::optional<Clock::time_point> deadline;  // after an interruption
  bool is_from_terminal = true;
  const auto take_signal = [&](std::chrono::nanoseconds patience, bool is_running) {
    const timespec time = {0, patience.count()};
    siginfo_t info;
    if (sigtimedwait(&taken, &info, &time) <= 0) return false;
    if (is_running && is_news_to(child, info)) kill(child, info.si_signo);
    if (note_signal(info.si_signo)) {
      deadline = deadline.value_or(Clock::now() + kTimeToEnd);
      is_from_terminal &= info.si_code == SI_KERNEL && info.si_signo == SIGINT;
    }
    return true;
  };
  std::optional<int> status;
  while (!(status = status_if_ended(child)) && !limit.is_over(Clock::now() - started)) {
    if (deadline && is_from_terminal && is_at_a_prompt()) {
      deadline.reset();
      forget_interruption();
    }
    if (deadline && Clock::now() >= *deadline) break;
    take_signal(kPollInterval, true);
    if (poll) poll();
  }
  const Seconds duration = Clock::now() - started;
  // The whole process group may have been signalled, and the program have ended first.
  while (take_signal({}, false)) {
  }

  if (deadline || !status) end_descendants(status ? *deadline : Clock::now());
  if (status) return finished_with(*status, duration);
  if (!deadline) return {Finished::Cause::time_limit, SIGKILL, "", "", limit.seconds};
  print_message(fmt::format("{} did not end within {} s of SIG{}, so it was killed", words.front(), kTimeToEnd.count(),
                            sigabbrev_np(interruption())));
  return {Finished::Cause::signal, interruption(), "", "", duration};
}

int end_like(const Finished& finished) {
  if (finished.cause == Finished::Cause::exit) return finished.code;
  return finished.cause == Finished::Cause::time_limit ? kTimedOut : end_by_signal(finished.code);
}

}  // namespace refcl::cli
