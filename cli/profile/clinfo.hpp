// Finds the devices in clinfo's usual, raw or JSON output, also where it is pasted among other text.
#pragma once

#include <string>
#include <vector>

#include "cli/profile/device_report.hpp"

namespace refcl::cli {

// Those of all platforms, in the text's order; at least one. Throws UsageError with `path` and the cause.
std::vector<DeviceReport> read_clinfo(const std::string& pasted, const std::string& path);

}  // namespace refcl::cli
