// State that can only be reached with its lock held.
#pragma once

#include <condition_variable>
#include <mutex>
#include <utility>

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
    const std::scoped_lock lock(mutex_);
    return action(state_);
  }

  template <class Action>
  auto with_lock(Action&& action) const {
    const std::scoped_lock lock(mutex_);
    return action(state_);
  }

  template <class Condition>
  void wait(std::condition_variable& changed, Condition&& condition) const {
    std::unique_lock lock(mutex_);
    changed.wait(lock, [&] { return condition(state_); });
  }

 private:
  mutable std::mutex mutex_;
  State state_;
};

}  // namespace refcl
