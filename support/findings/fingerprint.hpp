// What tells one bug from another, in other processes and in later versions of the application.
#pragma once

#include <string>

#include "support/findings/finding.hpp"

namespace refcl::check {

// Holds no line number, address, size or work-item, and does not depend on which side of a race came first.
std::string fingerprint_of(const Finding& finding);

// Tells apart the findings of one run that have the same fingerprint but lie in different places.
std::string place_of(const Finding& finding);

}  // namespace refcl::check
