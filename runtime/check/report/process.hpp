// This process, as findings name it.
#pragma once

#include <string>

#include "support/findings/finding.hpp"

namespace refcl::check {

Process this_process();

// The test that pytest is running, in this process or an ancestor. Empty if there is none.
std::string current_pytest_test();

// Tells the `refcl` command if it has started this process itself, or if CTest has started it or an ancestor.
void tell_command_of_ancestors();

}  // namespace refcl::check
