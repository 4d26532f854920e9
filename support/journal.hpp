// How the processes that the `refcl` command starts tell it what happened.
//
// The command names a file in a variable that is not for users, and each process appends JSON Lines to it: events, and
// findings as in a report. Each purpose has a file of its own, because commands nest: `refcl run --timeout` under
// `refcl check` must leave findings to the outer command, and keep its timeout to itself.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace refcl {

inline constexpr const char* kCheckJournalVariable = "_REFCL_JOURNAL";  // of `check` and `shake`
inline constexpr const char* kHangJournalVariable = "_REFCL_HANG_JOURNAL";
inline constexpr const char* kOracleJournalVariable = "_REFCL_ORACLE_JOURNAL";  // of the recorder and the judge

struct JournalEvent {
  enum class Kind {
    // A process's first of each.
    context,
    work,  // a command, or an object other than a context or a queue
    launch,
    refusal,     // a call failed that a launch depends on, such as a build
    incomplete,  // checking or recording has stopped

    suppressed,     // the finding's fingerprint
    in_baseline,    // likewise
    rule_matched,   // its line in the suppressions file
    application,    // the id of the process that the command has started, before its first finding
    under_ctest,    // a CTestProcess, before the process's first finding
    plugin_began,   // the pytest plugin will show findings in the reports of their tests
    plugin_showed,  // a fingerprint, where the command's standard error goes

    hang_found,  // before a process says who waits for what
    hang_explained,
    error_verdict,
  };

  // Nothing if the line is no event.
  static std::optional<JournalEvent> parse(std::string_view line);

  Kind kind;
  std::string detail = {};
};

// Does nothing unless the variable is set.
void tell_command(const char* journal_variable, const JournalEvent& event);

// When the command started the application, in nanoseconds of the monotonic clock. REFCL_TIMEOUT counts from then in
// all its processes, and otherwise from each one's first context.
inline constexpr const char* kStartVariable = "_REFCL_START";

// The folder in which the command was started. Kernels' source files are looked for there.
inline constexpr const char* kProjectVariable = "_REFCL_PROJECT";

// Of `refcl cover`: the folder for abi/coverage.hpp's files, and the one for sources that are in no file.
inline constexpr const char* kCoverageVariable = "_REFCL_COVERAGE";
inline constexpr const char* kCoveredSourcesVariable = "_REFCL_COVERED_SOURCES";

// If it is set, the driver may install a signal handler that says which kernel has crashed.
inline constexpr const char* kCrashMessageVariable = "_REFCL_CRASH_MESSAGE";

// The command's process id, and the value of PYTEST_CURRENT_TEST that it has inherited. A runner outside the command
// names none of the application's tests.
inline constexpr const char* kCommandVariable = "_REFCL_COMMAND";
inline constexpr const char* kOuterTestVariable = "_REFCL_OUTER_TEST";
inline constexpr const char* kPytestVariable = "PYTEST_CURRENT_TEST";

// The same in all processes under one command, which therefore share a timeline.
inline constexpr const char* kRunVariable = "_REFCL_RUN";

}  // namespace refcl
