// Findings that the user does not want to see. A file has one rule in a line:
//
//   KIND [kernel=NAME] [line=N]     # KIND may be *, and NAME may hold * and ?
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/findings/finding_kind.hpp"

namespace refcl {

class Suppressions {
 public:
  // Both throw std::runtime_error with the file, the line and the cause.
  static Suppressions load(const std::string& path);
  static Suppressions parse(std::string_view text, std::string_view path);

  // `kernel` is empty and `line` is 0 for a finding on the host.
  bool covers(FindingKind kind, const std::string& kernel, unsigned line) const;

 private:
  struct Rule {
    std::optional<FindingKind> kind;
    std::optional<std::string> kernel;
    std::optional<unsigned> line;
  };

  static std::optional<Rule> parse_rule(const std::string& line);

  std::vector<Rule> rules_;
};

}  // namespace refcl
