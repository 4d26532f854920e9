// How a process whose time has run out tells the `refcl` command that started the clock.
//
// The file is apart from that of journal.hpp, as `refcl run --timeout` under `refcl check` must leave findings to the
// outer command and keep its timeout to itself.
#pragma once

#include <string_view>

namespace refcl {

inline constexpr const char* kHangJournalVariable = "_REFCL_HANG_JOURNAL";

// A process appends one before it says who waits for what, and the other afterwards.
inline constexpr std::string_view kHangFound = "{\"event\":\"hang-found\"}\n";
inline constexpr std::string_view kHangExplained = "{\"event\":\"hang-explained\"}\n";

}  // namespace refcl
