// How the driver tells the `refcl` command what happened in the application's processes.
//
// The command names a file in a variable that is not for users. Each process appends JSON Lines to it:
// {"event":"context"} when it creates its first context, and every finding as in a report.
#pragma once

namespace refcl {

inline constexpr const char* kJournalVariable = "_REFCL_JOURNAL";

}  // namespace refcl
