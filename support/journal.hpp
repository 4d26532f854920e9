// How the driver tells the `refcl` command what happened in the application's processes.
//
// The command names a file in a variable that is not for users. Each process appends JSON Lines to it:
// {"event":"context"} when it creates its first context, and every finding as in a report. The recorder adds
// {"event":"recording-stopped"} if it cannot write the trace.
#pragma once

namespace refcl {

inline constexpr const char* kJournalVariable = "_REFCL_JOURNAL";

// When the command started the application, in nanoseconds of the monotonic clock. REFCL_TIMEOUT counts from then in
// all its processes, and otherwise from each one's first context.
inline constexpr const char* kStartVariable = "_REFCL_START";

// The exit status of a process whose time has run out, as that of timeout(1).
inline constexpr int kTimedOut = 124;

}  // namespace refcl
