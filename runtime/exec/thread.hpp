// Threads of the driver's own.
#pragma once

#include <functional>

namespace refcl {

// Starts a thread that nobody joins, so that exit never waits for it. It takes none of the application's signals.
// Throws if the system refuses.
void start_thread(const char* name, std::function<void()> body);

// For a thread that something else has started for the driver.
void leave_signals_to_the_application() noexcept;

}  // namespace refcl
