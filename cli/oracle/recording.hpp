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

// From a --timeout, which may be 0. Throws UsageError.
Seconds time_limit(double seconds);

}  // namespace refcl::cli
