// Build options, which are written for one driver and read by another.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "oracle/trace/model.hpp"
#include "support/build_options.hpp"

namespace refcl::trace {

// With a -D or an -I joined to its value.
std::vector<OptionWord> option_words(std::string_view options);

// Only what the specification defines, and nothing that turns a warning into an error.
std::string portable_options(std::string_view options, bool keeps_folders);

// Whether any step of the program had an option that begins so.
bool has_option(const Program& program, std::string_view start);

}  // namespace refcl::trace
