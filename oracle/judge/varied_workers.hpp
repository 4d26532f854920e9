// Passes on the groups of a launch, or those of a focus, as parts of a varied run.
#pragma once

#include "oracle/judge/focus.hpp"
#include "oracle/judge/variation.hpp"
#include "runtime/exec/workers.hpp"

namespace refcl::oracle {

class VariedWorkers final : public Workers {
 public:
  VariedWorkers(Workers& workers, VariedRun& run, const Focus* focus = nullptr)
      : workers_(workers), run_(run), focus_(focus), scope_(run) {}

  void submit(Task& task) override { workers_.submit(task); }

  void parallel_for(std::uint64_t count, Loop& loop) override {
    LoopOf varied([&](std::uint64_t begin, std::uint64_t end) {
      const VariedRun::Scope scope(run_);
      if (focus_ == nullptr) return loop.run(begin, end);
      for (; begin < end; ++begin) {
        if (const std::uint64_t unit = focus_->units[begin]; unit < count) loop.run(unit, unit + 1);
      }
    });
    workers_.parallel_for(focus_ != nullptr ? focus_->units.size() : count, varied);
  }

 private:
  Workers& workers_;
  VariedRun& run_;
  const Focus* const focus_;
  const VariedRun::Scope scope_;  // a single group runs on the calling thread
};

}  // namespace refcl::oracle
