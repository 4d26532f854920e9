// What the hunts with kernels and with host programs share. Each has a first run of a seed, which may go on beside
// others, and then a look at its outcome, which takes the seeds in order.
#pragma once

#include "cli/fuzz/faults.hpp"
#include "cli/reduce/reducer.hpp"
#include "oracle/fuzz/target.hpp"

namespace refcl::cli {

struct Hunt {
  // A kernel is reported as hanging only if it also fails to end in this time.
  Seconds long_limit() const { return 6 * limit; }
  Deadline reduction_deadline() const { return Deadline(std::min(time_to_reduce, end.left())); }
  // Each hang of a GPU may freeze a display, or take a reset.
  bool may_reduce(const Symptom& symptom) const {
    return time_to_reduce > Seconds(0) && !(target.is_bounded && symptom.kind == Symptom::Kind::hang);
  }

  const Trials& trials;
  const fuzz::Target& target;
  Faults& faults;
  std::filesystem::path scratch;
  Seconds limit;  // on a program's own time
  Seconds time_to_reduce;
  Deadline end;
  unsigned jobs;
};

// Looks at the outcome of a first run.
using FollowUp = std::function<void()>;

// These are thread-safe, if each call has a folder of its own, which lasts until its follow-up has run. `known` is a
// copy of the faults so far.
FollowUp try_kernel(const Hunt& hunt, std::uint64_t seed, const std::list<Fault>& known,
                    const std::filesystem::path& folder);
FollowUp try_host_programs(const Hunt& hunt, std::uint64_t seed, const std::list<Fault>& known,
                           const std::filesystem::path& folder);

// Throws UsageError if the driver fails even on a trivial kernel, which says more about the machine than about it.
void require_working_compiler(const Hunt& hunt);

}  // namespace refcl::cli
