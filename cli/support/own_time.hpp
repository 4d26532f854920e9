// The time that a process group has had to itself: it has run, or slept with nothing to run. A busy machine does not
// add to it, so a limit on it tells a hang from a slow run.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <string>

namespace refcl::cli {

class OwnTime {
 public:
  // A thread that spins and yields gets next to nothing from a busy machine. So once all threads that can run have had
  // a turn on a processor, that counts as `least_turn`.
  explicit OwnTime(pid_t group, std::chrono::duration<double> least_turn = {})
      : group_(group), least_turn_(least_turn) {}

  // It takes a sample now and then, so it must be called often.
  std::chrono::duration<double> so_far();

 private:
  const pid_t group_;
  const std::chrono::duration<double> least_turn_;
  std::map<std::string, std::uint64_t> turns_;  // by thread
  std::chrono::steady_clock::time_point last_sample_ = std::chrono::steady_clock::now();
  std::chrono::duration<double> processor_time_ = {};
  std::chrono::duration<double> total_ = {};
};

}  // namespace refcl::cli
