// The Python code that has led to a call, in a process that has CPython 3.10 or later.
#pragma once

#include <compare>
#include <string>
#include <vector>

namespace refcl::check {

struct PythonFrame {
  std::string function;
  std::string file;
  int line;

  auto operator<=>(const PythonFrame&) const = default;
};

// Innermost first, up to the test runner's. It never waits and runs no Python code, so locks may be held. It is empty
// where that would not hold: on a thread that has let go of the interpreter while there are others.
std::vector<PythonFrame> python_stack();

// Any address in the interpreter's code, or null.
const void* python_interpreter();

}  // namespace refcl::check
