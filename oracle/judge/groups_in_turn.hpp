// Runs the work-groups of a kernel with atomics one after another, so that its results do not depend on how busy the
// machine is. A group may be waiting for a later one, so if it takes very long, other threads start the next groups.
#pragma once

#include "runtime/exec/workers.hpp"

namespace refcl::oracle {

class GroupsInTurn final : public Workers {
 public:
  explicit GroupsInTurn(unsigned most_threads) : most_threads_(most_threads) {}

  void submit(Task& task) override { task.run(); }
  void parallel_for(std::uint64_t count, Loop& loop) override;

  bool has_overlapped() const { return has_overlapped_; }

 private:
  const unsigned most_threads_;
  bool has_overlapped_ = false;
};

}  // namespace refcl::oracle
