// The observers that show what the application's commands and threads are doing. They last as long as the process.
#pragma once

#include <chrono>
#include <string>

#include "runtime/core/context/observer.hpp"

namespace refcl {

// REFCL_TIMELINE: writes Chrome's trace-event JSON, which is valid after every event.
Observer& start_timeline(const std::string& path);

// REFCL_TIMEOUT: at the deadline, says who waits for what, and ends the process with status 124. Starts a thread.
Observer& start_hang_watch(std::chrono::steady_clock::time_point deadline, double seconds);

// For the journal of `refcl check` and `refcl shake`.
Observer& start_progress();

// For `refcl run`: a kernel that crashes says so, as does the host when it touches the device's own memory. Handles
// only those signals that the application has left alone.
void explain_crashes();

}  // namespace refcl
