// A stretch of a thread's time that observers are told of.
#pragma once

#include <string_view>

#include "runtime/core/context/observer.hpp"
#include "support/clock.hpp"
#include "support/sanitizers.hpp"

namespace refcl {

class Activity {
 public:
  enum class Kind { wait, callback, build };

  // `event` is the one that is waited for, or whose callback runs.
  Activity(Kind kind, std::string_view name, const Event* event = nullptr) noexcept
      : kind(kind), name(name), event(event) {
    tell_observers(&Observer::began, *this);
  }
  ~Activity() { tell_observers(&Observer::ended, *this); }
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;

  const Kind kind;
  const std::string_view name;
  const Event* const event;
  const std::uint64_t start = observers().empty() ? 0 : now_nanoseconds();
};

// Every callback of the application's is called through this.
template <class Callback>
void call_back(std::string_view name, Callback&& callback, const Event* event = nullptr) {
  const Activity activity(Activity::Kind::callback, name, event);
  const sanitizers::ApplicationCode scope;
  callback();
}

}  // namespace refcl
