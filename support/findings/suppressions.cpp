#include "support/findings/suppressions.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <sstream>
#include <stdexcept>

#include "support/text_file.hpp"
#include "support/words.hpp"

namespace refcl {
namespace {

// Findings print a kernel's name in quotes.
std::string without_quotes(const std::string& value) {
  const bool is_quoted = value.size() > 2 && value.front() == value.back() && (value[0] == '\'' || value[0] == '"');
  return is_quoted ? value.substr(1, value.size() - 2) : value;
}

}  // namespace

std::optional<Suppressions::Rule> Suppressions::parse_rule(const std::string& line) {
  // Blanks around an equals sign mean nothing.
  std::string spaced;
  for (const char letter : line.substr(0, line.find('#'))) spaced += letter == '=' ? " = " : std::string(1, letter);
  std::istringstream words(spaced);
  std::string kind;
  if (!(words >> kind)) return std::nullopt;

  Rule rule = {.kind = finding_kind_named(kind)};
  if (!rule.kind && kind != "*") {
    throw std::runtime_error(
        fmt::format("'{}' is no kind of finding; use * or one of {}", kind, fmt::join(kFindingKindNames, ", ")));
  }
  for (std::string key, equals, value; words >> key;) {
    const bool is_new = (key == "kernel" && !rule.kernel) || (key == "line" && !rule.line);
    if (!is_new || !(words >> equals >> value) || equals != "=") {
      throw std::runtime_error(fmt::format("cannot use '{}'; a rule is KIND [kernel=NAME] [line=N]", key));
    }
    value = without_quotes(value);
    if (key == "kernel") {
      if (const std::size_t stray = value.find_first_of(",;|='\"`(){}"); stray != std::string::npos) {
        throw std::runtime_error(
            fmt::format("kernel={} fits no kernel, because of the {} in it; write a rule for each name, with blanks "
                        "between its parts",
                        value, value[stray]));
      }
      rule.kernel = value;
      continue;
    }
    if (!parse_number(value, rule.line.emplace()) || *rule.line == 0) {
      throw std::runtime_error(fmt::format("the line must be a whole number from 1, not '{}'", value));
    }
  }
  return rule;
}

Suppressions Suppressions::parse(std::string_view text, std::string_view path) {
  Suppressions suppressions;
  std::istringstream lines{std::string(text)};
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    try {
      if (std::optional<Rule> rule = parse_rule(line)) suppressions.rules_.push_back(std::move(*rule));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("{}:{}: {}", path, number, error.what()));
    }
  }
  return suppressions;
}

Suppressions Suppressions::load(const std::string& path) { return parse(read_text_file(path), path); }

bool Suppressions::covers(FindingKind kind, const std::string& kernel, unsigned line) const {
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    return rule.kind.value_or(kind) == kind && rule.line.value_or(line) == line &&
           (!rule.kernel || (!kernel.empty() && fnmatch(rule.kernel->c_str(), kernel.c_str(), 0) == 0));
  });
}

}  // namespace refcl
