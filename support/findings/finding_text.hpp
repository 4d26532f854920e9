// A finding as people read it.
#pragma once

#include <string>

#include "support/findings/finding.hpp"

namespace refcl::check {

// Several lines, with no line end after the last. Control characters in the application's text are shown, not sent to
// the terminal.
std::string to_text(const Finding& finding);
std::string to_text(const Frame& frame);

// One line for a finding that has occurred again since it was shown.
std::string repeats_to_text(const Finding& finding);

}  // namespace refcl::check
