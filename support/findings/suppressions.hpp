// Findings that the user does not want to see. A file has one rule in a line:
//
//   KIND [KEY=VALUE]...     # KIND may be *, and most values may hold * and ?
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/findings/finding.hpp"

namespace refcl {

class Suppressions {
 public:
  struct Rule {
    bool matches(const check::Finding& finding) const;

    unsigned line = 0;  // in its file
    std::string text;
    std::optional<FindingKind> kind;
    std::map<std::string, std::string> conditions = {};  // by key
  };

  // Both throw std::runtime_error with the file, the line and the cause.
  static Suppressions load(const std::string& path);
  static Suppressions parse(std::string_view text, std::string_view path);

  const std::vector<Rule>& rules() const { return rules_; }

  // By a rule, or by a comment in the kernel.
  bool covers(const check::Finding& finding) const;

 private:
  std::vector<Rule> rules_;
};

}  // namespace refcl
