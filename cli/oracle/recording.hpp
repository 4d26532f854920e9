// Runs an application with the recorder between it and a driver.
#pragma once

#include <string>
#include <vector>

#include "cli/support/process.hpp"

namespace refcl::cli {

struct Recording {
  Finished application;
  bool has_context = false;
  bool is_whole = true;  // false if the trace could not be written to its end
};

// Throws UsageError before the application starts. `seconds` may be 0, for no limit.
Recording record_application(const std::vector<std::string>& words, const std::string& driver, const std::string& trace,
                             double seconds);

// Puts the recorder between a process and the driver's library. The trace must be started before the process is.
void select_recorder(Variables& variables, const std::string& library, const std::string& trace);

// From a --timeout, which may be 0. Throws UsageError.
Seconds time_limit(double seconds);

}  // namespace refcl::cli
