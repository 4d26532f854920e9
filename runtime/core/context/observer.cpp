#include "runtime/core/context/observer.hpp"

#include <pthread.h>

#include <array>
#include <atomic>

#include "support/journal.hpp"
#include "support/log.hpp"
#include "support/sanitizers.hpp"

namespace refcl {
namespace {

std::array<Observer*, 4> all_observers;
std::atomic<std::size_t> observer_count = 0;

// A library's destructors run after the exit handlers and static destructors of the program.
[[gnu::destructor]] void tell_of_exit() {
  const sanitizers::DriverCode scope;
  tell_observers(&Observer::at_exit);
}

}  // namespace

void add_observer(Observer& observer) {
  [[maybe_unused]] static const int handler = pthread_atfork(nullptr, nullptr, [] { observer_count = 0; });
  all_observers.at(observer_count) = &observer;
  ++observer_count;
}

std::span<Observer* const> observers() noexcept {
  return {all_observers.data(), observer_count.load(std::memory_order_acquire)};
}

void report_observer_failure() noexcept {
  static std::atomic<bool> has_reported = false;
  if (has_reported.exchange(true)) return;
  print_message("warning: checks and timelines may be incomplete from here on, because:");
  print_message(current_failure().reason);
  try {
    tell_command(kCheckJournalVariable, {JournalEvent::Kind::incomplete, std::string(current_failure().reason)});
  } catch (const std::bad_alloc&) {
    has_reported = false;  // the next failure tries again
  }
}

}  // namespace refcl
