// A finding as people read it, and as programs do.
#pragma once

#include <string>

#include "support/findings/finding.hpp"

namespace refcl::check {

// Several lines. Control characters in the application's text are shown, not sent to the terminal.
std::string to_text(const Finding& finding);
std::string to_text(const Frame& frame);

// One line of JSON up to the value of its last field, `count`. The rest has a fixed length, so that a count can be
// brought up to date in the file.
std::string json_up_to_count(const Finding& finding);
std::string json_from_count(std::uint64_t count);

}  // namespace refcl::check
