// Where the application was when it made a call.
#pragma once

#include <vector>

#include "runtime/check/report/python_stack.hpp"
#include "support/findings/finding.hpp"

namespace refcl::check {

class CallStack {
 public:
  // Only addresses are taken, which is cheap enough for every call, and safe even inside free().
  static CallStack capture();

  // In an OpenCL call, whose name must last. It also notes the Python code and the test that have made the call.
  static CallStack capture_call(std::string_view function);

  // The application's part, innermost first, with the names and lines that its files have.
  std::vector<Frame> frames() const;

  // Whether the runtime of DPC++ has made the call.
  bool is_from_sycl() const;

  // Tells one place from another.
  std::string key() const;

  auto operator<=>(const CallStack&) const = default;

 private:
  std::vector<Frame> all_frames() const;

  std::vector<void*> addresses_;
  std::string_view function_;
  std::string test_;
  std::vector<PythonFrame> python_;
};

}  // namespace refcl::check
