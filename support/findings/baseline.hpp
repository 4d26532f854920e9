// The findings of an earlier report, which are not to fail a run again.
#pragma once

#include <map>
#include <string>

namespace refcl {

// How many there are with each fingerprint. Throws std::runtime_error with the file, the line and the cause.
std::map<std::string, std::size_t> load_baseline(const std::string& path);

}  // namespace refcl
