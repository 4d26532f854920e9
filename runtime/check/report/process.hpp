// This process, as findings name it.
#pragma once

#include <string>

#include "support/findings/finding.hpp"

namespace refcl::check {

Process this_process();

// The test that pytest is running, in this process or an ancestor. Empty if there is none.
std::string current_pytest_test();

// Does nothing unless CTest has started this process or an ancestor, under the `refcl` command.
void tell_command_of_ctest();

}  // namespace refcl::check
