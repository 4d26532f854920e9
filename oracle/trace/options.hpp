// Build options, which are written for one driver and read by another.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "oracle/trace/model.hpp"

namespace refcl::trace {

// The words as typed, with a -D or an -I joined to its value.
std::vector<std::string> option_words(std::string_view options);

// Without the quotes and backslashes that only kept it together.
std::string unquoted(std::string_view word);

// Only what the specification defines, and nothing that turns a warning into an error.
std::string portable_options(std::string_view options, bool keeps_folders);

// Whether any step of the program had an option that begins so.
bool has_option(const Program& program, std::string_view start);

}  // namespace refcl::trace
