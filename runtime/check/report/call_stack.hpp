// Where the application was when it made a call.
#pragma once

#include <vector>

#include "support/findings/finding.hpp"

namespace refcl::check {

class CallStack {
 public:
  // Only addresses are taken, which is cheap enough for every call.
  static CallStack capture();

  // The application's part, innermost first, with the names and lines that its files have.
  std::vector<Frame> frames() const;

  // Tells one place from another.
  std::string key() const;

  auto operator<=>(const CallStack&) const = default;

 private:
  std::vector<void*> addresses_;
};

}  // namespace refcl::check
