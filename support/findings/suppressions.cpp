#include "support/findings/suppressions.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <sstream>
#include <stdexcept>

#include "support/text_file.hpp"
#include "support/words.hpp"

namespace refcl {
namespace {

using check::Finding;
using check::Frame;
using check::SourceLocation;

bool fits(const std::string& pattern, const std::string& name) {
  return !name.empty() && fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

// The whole path, or its end from a slash on.
bool fits_path(const std::string& pattern, const std::string& path) {
  return fits(pattern, path) || fits("*/" + pattern, path);
}

template <class Test>
bool has_frame(const Finding& finding, Test test) {
  return std::ranges::any_of(finding.notes,
                             [&](const check::Note& note) { return std::ranges::any_of(note.stack, test); });
}

// A race has two sides, and which is the finding's own place depends on their order in the source.
template <class Test>
bool has_location(const Finding& finding, Test test) {
  return (finding.location && test(*finding.location)) ||
         std::ranges::any_of(finding.notes, [&](const check::Note& note) {
           return finding.kind == FindingKind::data_race && note.location && test(*note.location);
         });
}

std::string without_blanks(std::string text) {
  std::erase_if(text, [](char letter) { return std::isspace(static_cast<unsigned char>(letter)) != 0; });
  return text;
}

struct Key {
  std::string_view name;
  bool (*holds)(const std::string& value, const Finding& finding);
};

constexpr std::array kKeys = {
    Key{"kernel", [](const std::string& value, const Finding& finding) { return fits(value, finding.kernel); }},
    Key{"line", [](const std::string& value,
                   const Finding& finding) { return finding.location && finding.location->line == std::stoul(value); }},
    Key{"file",
        [](const std::string& value, const Finding& finding) {
          const auto is_there = [&](const auto& place) { return fits_path(value, place.file); };
          return has_location(finding, is_there) || has_frame(finding, is_there);
        }},
    Key{"source",
        [](const std::string& value, const Finding& finding) {
          return has_location(finding, [&](const SourceLocation& location) {
            return without_blanks(location.text).find(without_blanks(value)) != std::string::npos;
          });
        }},
    Key{"function",
        [](const std::string& value, const Finding& finding) {
          return has_frame(finding,
                           [&](const Frame& frame) { return fits(value, frame.calls) || fits(value, frame.function); });
        }},
    Key{"module",
        [](const std::string& value, const Finding& finding) {
          return has_frame(finding, [&](const Frame& frame) { return fits_path(value, frame.module); });
        }},
};

// Words, with each equals sign as one of its own, up to a comment. A value in quotes may hold anything else.
std::vector<std::string> words_of(std::string_view line) {
  constexpr std::string_view kBlanks = " \t\v\f";
  std::vector<std::string> words;
  for (std::size_t at = 0; (at = line.find_first_not_of(kBlanks, at)) < line.size() && line[at] != '#';) {
    if ((line[at] == '"' || line[at] == '\'') && !words.empty() && words.back() == "=") {
      const std::size_t end = line.find(line[at], at + 1);
      if (end == std::string_view::npos || end == at + 1) {
        const std::string& key = words[words.size() - std::min<std::size_t>(words.size(), 2)];
        throw std::runtime_error(
            fmt::format("{0}={1} fits no {0}, because its quotes are empty or not closed", key, line.substr(at)));
      }
      words.emplace_back(line.substr(at + 1, end - at - 1));
      at = end + 1;
    } else {
      const std::size_t end = line[at] == '=' ? at + 1 : line.find_first_of(" \t\v\f=#", at);
      words.emplace_back(line.substr(at, end - at));
      at = end;
    }
  }
  return words;
}

void check_value(const std::string& key, const std::string& value) {
  if (unsigned line = 0; key == "line" && (!parse_number(value, line) || line == 0))
    throw std::runtime_error(fmt::format("the line must be a whole number from 1, not '{}'", value));
  if (without_blanks(value).empty()) throw std::runtime_error(fmt::format("{}= needs a value", key));
  const std::size_t stray = value.find_first_of(",;|='\"`(){}");
  if ((key == "kernel" || key == "function") && stray != std::string::npos) {
    throw std::runtime_error(fmt::format(
        "{0}={1} fits no {0}, because of the {2} in it; write a rule for each name, with blanks between its parts", key,
        value, value[stray]));
  }
}

Suppressions::Rule rule_of(const std::vector<std::string>& words) {
  Suppressions::Rule rule = {.text = words[0], .kind = finding_kind_named(words[0])};
  if (!rule.kind && words[0] != "*") {
    throw std::runtime_error(
        fmt::format("'{}' is no kind of finding; use * or one of {}", words[0], fmt::join(kFindingKindNames, ", ")));
  }
  for (std::size_t at = 1; at < words.size(); at += 3) {
    const std::string& key = words[at];
    if (std::ranges::count(kKeys, key, &Key::name) == 0 || at + 2 >= words.size() || words[at + 1] != "=" ||
        !rule.conditions.emplace(key, words[at + 2]).second) {
      throw std::runtime_error(
          fmt::format("cannot use '{}'; a rule is KIND [kernel=NAME] [line=N] [file=PATH] [source=\"TEXT\"] "
                      "[function=NAME] [module=PATH]",
                      key));
    }
    check_value(key, words[at + 2]);
    rule.text += fmt::format(" {}={}", key, words[at + 2]);
  }
  return rule;
}

}  // namespace

bool Suppressions::Rule::matches(const Finding& finding) const {
  return kind.value_or(finding.kind) == finding.kind && std::ranges::all_of(conditions, [&](const auto& condition) {
           return std::ranges::find(kKeys, condition.first, &Key::name)->holds(condition.second, finding);
         });
}

Suppressions Suppressions::parse(std::string_view text, std::string_view path) {
  Suppressions suppressions;
  std::istringstream lines{std::string(text)};
  std::string line;
  for (unsigned number = 1; std::getline(lines, line); ++number) {
    try {
      if (const auto words = words_of(line); !words.empty())
        suppressions.rules_.emplace_back(rule_of(words)).line = number;
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("{}:{}: {}", path, number, error.what()));
    }
  }
  return suppressions;
}

Suppressions Suppressions::load(const std::string& path) { return parse(read_text_file(path), path); }

bool Suppressions::covers(const Finding& finding) const {
  const auto ignores = [&](const SourceLocation& location) {
    return std::ranges::count(location.ignored, name_of(finding.kind)) + std::ranges::count(location.ignored, "*") != 0;
  };
  return has_location(finding, ignores) ||
         std::ranges::any_of(rules_, [&](const Rule& rule) { return rule.matches(finding); });
}

}  // namespace refcl
