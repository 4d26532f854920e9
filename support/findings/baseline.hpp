// The findings of an earlier report, which are not to fail a run again.
#pragma once

#include <set>
#include <string>

namespace refcl {

// Their fingerprints. Throws std::runtime_error with the file, the line and the cause.
std::set<std::string> load_baseline(const std::string& path);

}  // namespace refcl
