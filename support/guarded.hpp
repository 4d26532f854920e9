// State that can only be reached with its lock held.
#pragma once

#include <condition_variable>
#include <mutex>
#include <utility>

#include "support/processor.hpp"

namespace refcl {

template <class State>
class Guarded {
 public:
  Guarded() = default;
  explicit Guarded(State state) : state_(std::move(state)) {}

  template <class... Arguments>
  explicit Guarded(std::in_place_t, Arguments&&... arguments) : state_(std::forward<Arguments>(arguments)...) {}

  template <class Action>
  auto with_lock(Action&& action) {
    const std::unique_lock lock = acquire();
    return action(state_);
  }

  template <class Action>
  auto with_lock(Action&& action) const {
    const std::unique_lock lock = acquire();
    return action(state_);
  }

  template <class Condition>
  void wait(std::condition_variable& changed, Condition&& condition) const {
    std::unique_lock lock(mutex_);
    changed.wait(lock, [&] { return condition(state_); });
  }

 private:
  // Most holders are done within a few dozen instructions, and sleeping would cost them a system call too.
  std::unique_lock<std::mutex> acquire() const {
    constexpr int kTries = 32;
    for (int tries = 0; tries < kTries; ++tries) {
      if (mutex_.try_lock()) return {mutex_, std::adopt_lock};
      relax();
    }
    return std::unique_lock(mutex_);
  }

  mutable std::mutex mutex_;
  State state_;
};

}  // namespace refcl
