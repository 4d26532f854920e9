// Starts other programs: in place of this one, or as a watched child.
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

// Asked at the time limit and again and again after it, with the time since the limit. While it says yes, the program
// goes on.
using GracePeriod = std::function<bool(Seconds overdue)>;

// 0 if there is a program of this name to start. Otherwise says why not, and returns a shell's exit status.
int check_runnable(const std::string& program);

// Runs a program with no input until it ends or the limit is reached. Nothing in its process group outlives the call,
// and it does not outlive this process. Several threads may call this at once.
Finished run_process(const std::vector<std::string>& words, const Variables& variables, Seconds limit,
                     const GracePeriod& grace_period = {});

// Becomes the program, looked up on PATH. Returns only on failure, after saying why, with a shell's exit status.
int replace_process(const std::vector<std::string>& words, const Variables& variables);

// Runs a program on this process's streams and terminal, and passes on the signals that this process is sent. They
// stay blocked afterwards, so that a late one cannot cut a report short. The program does not outlive this process.
// At the limit it is killed.
Finished run_in_foreground(const std::vector<std::string>& words, const Variables& variables, Seconds limit,
                           const GracePeriod& grace_period = {});

// Ends this process by the same signal, or returns the same exit status.
int end_like(const Finished& finished);

}  // namespace refcl::cli
