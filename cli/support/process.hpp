// Starts other programs as watched children.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "cli/support/variables.hpp"

namespace refcl::cli {

using Seconds = std::chrono::duration<double>;

inline constexpr Seconds kNoLimit = std::chrono::years(100);

struct Finished {
  enum class Cause { exit, signal, time_limit };

  Cause cause;
  int code;            // the exit status, or the signal
  std::string output;  // the end of each stream, at most a mebibyte
  std::string errors;
  Seconds duration;

  bool succeeded() const { return cause == Cause::exit && code == 0; }
  // Such as "was killed by SIGSEGV".
  std::string ending() const;
};

struct TimeLimit {
  bool is_over(Seconds elapsed) const;

  Seconds seconds = kNoLimit;
  // Asked again and again after that, with the time since then. While it says yes, the program goes on.
  std::function<bool(Seconds overdue)> grace_period = {};
  // For run_process: leave out the time in which the program waits for a processor or a disk.
  bool is_own_time = false;
  Seconds least_turn = {};  // see OwnTime
};

// Runs a program with no input until it ends or the limit is reached. Nothing in its process group outlives the call,
// and it does not outlive this process. Several threads may call this at once. Throws Interrupted.
Finished run_process(const std::vector<std::string>& words, const Variables& variables, const TimeLimit& limit);

// Runs a program on this process's streams and terminal, and passes on the signals that this process is sent. They
// stay blocked afterwards, so that a late one cannot cut a report short. The program does not outlive this process,
// and after an interruption or at the limit nor does anything that it has started. `poll` is called often meanwhile.
Finished run_in_foreground(const std::vector<std::string>& words, const Variables& variables, const TimeLimit& limit,
                           const std::function<void()>& poll = {});

// Ends this process by the same signal, or returns the same exit status.
int end_like(const Finished& finished);

}  // namespace refcl::cli
