// The test that GoogleTest is running, in a program that has that library.
#pragma once

#include <string>

namespace refcl::check {

// As --gtest_filter takes it. Empty between tests, and if the program is stripped or does not use libstdc++.
std::string current_googletest_test();

}  // namespace refcl::check
