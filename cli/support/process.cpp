#include "cli/support/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <future>
#include <system_error>

#include "cli/support/text.hpp"
#include "support/exit_status.hpp"
#include "support/log.hpp"

namespace refcl::cli {
namespace {

constexpr Seconds kGraceStep{0.1};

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
  return info.si_signo != SIGCHLD && info.si_pid != child;
}

// What a script's first line names, as the kernel reads it. Empty for any other file.
std::string interpreter_of(const std::string& file) {
  std::string start(256, '\0');
  start.resize(std::ifstream(file).read(start.data(), std::ssize(start)).gcount());
  if (!start.starts_with("#!")) return "";
  start.erase(0, start.find_first_not_of(" \t", 2));
  return start.substr(0, start.find_first_of(" \t\n"));
}

// The files that execvp would try.
std::vector<std::string> candidates_for(const std::string& program) {
  if (program.empty() || program.find('/') != std::string::npos) return {program};
  const char* path = std::getenv("PATH");
  std::vector<std::string> files = split(fmt::format("{}:", path != nullptr ? path : "/bin:/usr/bin"), ':');
  for (std::string& file : files) file = std::filesystem::path(file) / program;
  return files;
}

// The errno value that exec would give, or 0.
int obstacle_to_running(const std::string& file) {
  std::error_code ignored;
  if (access(file.c_str(), X_OK) != 0) return errno;
  if (!std::filesystem::is_regular_file(file, ignored)) return EACCES;
  const std::string interpreter = interpreter_of(file);
  return interpreter.empty() || access(interpreter.c_str(), X_OK) == 0 ? 0 : errno;
}

std::string remedy(const std::string& program, int error) {
  if (error != ENOENT) return "name a file that is executable";
  for (const std::string& file : candidates_for(program)) {
    if (access(file.c_str(), X_OK) != 0) continue;
    return interpreter_of(file).ends_with('\r') ? "the script has Windows line ends (CRLF); save it with LF alone"
                                                : "its interpreter or loader is missing";
  }
  if (access(program.c_str(), F_OK) == 0) return fmt::format("for the one here, write './{}'", program);
  if (program.find(' ') != std::string::npos) return "give the program and each argument as separate words";
  return "give its path, or put its folder on PATH";
}

int refuse_to_run(const std::string& program, int error) {
  print_message(fmt::format("error: cannot run '{}': {}; {}", program, std::strerror(error), remedy(program, error)));
  return error == ENOENT ? kNotFound : kNotExecutable;
}

}  // namespace

std::string Finished::ending() const {
  if (cause == Cause::exit) return fmt::format("exited with status {}", code);
  if (cause == Cause::time_limit) return fmt::format("was still running after {:.1f} s", duration.count());
  const char* name = sigabbrev_np(code);
  return name != nullptr ? fmt::format("was killed by SIG{}", name) : fmt::format("was killed by signal {}", code);
}

int check_runnable(const std::string& program) {
  int error = ENOENT;
  for (const std::string& file : candidates_for(program)) {
    const int obstacle = obstacle_to_running(file);
    if (obstacle == 0) return kSuccess;
    // A folder of PATH that cannot be searched says nothing about the program.
    if (obstacle != ENOENT && (file == program || access(file.c_str(), F_OK) == 0)) error = obstacle;
  }
  return refuse_to_run(program, error);
}

Finished run_process(const std::vector<std::string>& words, const Variables& variables, Seconds limit,
                     const GracePeriod& grace_period) {
  std::signal(SIGCHLD, SIG_DFL);  // if it came to us ignored, exit statuses would be thrown away
  const MemoryFile input;
  const MemoryFile output;
  const MemoryFile errors;
  const auto started = std::chrono::steady_clock::now();
  const pid_t child = start(words, variables, {input.descriptor(), output.descriptor(), errors.descriptor()});

  const std::future<void> ended = std::async(std::launch::async, await_end, child);
  bool in_time = ended.wait_for(limit) == std::future_status::ready;
  while (!in_time && grace_period && grace_period(std::chrono::steady_clock::now() - started - limit))
    in_time = ended.wait_for(kGraceStep) == std::future_status::ready;
  const Seconds duration = std::chrono::steady_clock::now() - started;
  kill(-child, SIGKILL);
  ended.wait();
  int status = 0;
  checked(waitpid(child, &status, 0), "waitpid");

  using enum Finished::Cause;
  const Finished::Cause cause = !in_time ? time_limit : WIFEXITED(status) ? exit : signal;
  return {cause, WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status), output.tail(), errors.tail(), duration};
}

int replace_process(const std::vector<std::string>& words, const Variables& variables) {
  execvpe(words.front().c_str(), c_strings(words).data(), c_strings(variables.entries()).data());
  return refuse_to_run(words.front(), errno);
}

Finished run_in_foreground(const std::vector<std::string>& words, const Variables& variables, Seconds limit,
                           const GracePeriod& grace_period) {
  sigset_t taken;
  sigset_t inherited;
  sigfillset(&taken);
  for (const int stop : {SIGTSTP, SIGTTIN, SIGTTOU}) sigdelset(&taken, stop);  // a shell waits for this process to stop
  sigprocmask(SIG_BLOCK, &taken, &inherited);
  const auto inherited_on_child = std::signal(SIGCHLD, SIG_DFL);
  const auto started = std::chrono::steady_clock::now();
  const pid_t parent = getpid();
  const pid_t child = checked(fork(), "fork");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGCHLD, inherited_on_child);
    sigprocmask(SIG_SETMASK, &inherited, nullptr);
    _exit(getppid() == parent ? replace_process(words, variables) : kNotExecutable);
  }
  int status = 0;
  while (checked(waitpid(child, &status, WNOHANG), "waitpid") == 0) {
    auto left = std::chrono::ceil<std::chrono::nanoseconds>(started + limit - std::chrono::steady_clock::now());
    if (left.count() <= 0 && grace_period && grace_period(-left))
      left = std::chrono::ceil<std::chrono::nanoseconds>(kGraceStep);
    if (left.count() <= 0) {
      kill(child, SIGKILL);
      waitpid(child, &status, 0);
      return {Finished::Cause::time_limit, SIGKILL, "", "", limit};
    }
    const timespec patience = {left.count() / std::nano::den, left.count() % std::nano::den};
    siginfo_t info;
    if (sigtimedwait(&taken, &info, &patience) > 0 && is_news_to(child, info)) kill(child, info.si_signo);
  }
  const Seconds duration = std::chrono::steady_clock::now() - started;
  if (WIFEXITED(status)) return {Finished::Cause::exit, WEXITSTATUS(status), "", "", duration};
  return {Finished::Cause::signal, WTERMSIG(status), "", "", duration};
}

int end_like(const Finished& finished) {
  if (finished.cause == Finished::Cause::exit) return finished.code;
  if (finished.cause == Finished::Cause::time_limit) return kTimedOut;
  prctl(PR_SET_DUMPABLE, 0);  // a core file of this process would replace the application's
  std::signal(finished.code, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, finished.code);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  raise(finished.code);
  return 128 + finished.code;  // a container's first process cannot signal itself
}

}  // namespace refcl::cli
