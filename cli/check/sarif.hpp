// Findings as SARIF 2.1.0, the form that code-scanning services read.
#pragma once

#include <string>
#include <vector>

#include "support/findings/finding.hpp"

namespace refcl::cli {

// Files under the current folder get relative addresses.
std::string to_sarif(const std::vector<check::Finding>& findings, bool has_checked);

}  // namespace refcl::cli
