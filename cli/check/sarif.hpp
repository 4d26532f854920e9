// Findings as SARIF 2.1.0, the form that code-scanning services read.
#pragma once

#include <string>
#include <vector>

namespace refcl::cli {

// Each finding is a JSON object, as in a JSON Lines report. Files under the current folder get relative addresses.
std::string to_sarif(const std::vector<std::string>& findings, bool has_checked);

}  // namespace refcl::cli
