#include "cli/conform/results.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "cli/support/text.hpp"

namespace refcl::cli {
namespace {

struct Look {
  std::string_view word;
  int colour;  // an ANSI code
  std::string_view counted;
  JUnitCase::Status status;
};

// In the order of Outcome.
constexpr std::array kLooks{
    Look{"pass", 32, "passed", JUnitCase::Status::passed},  Look{"skip", 33, "skipped", JUnitCase::Status::skipped},
    Look{"FAIL", 31, "failed", JUnitCase::Status::failure}, Look{"HANG", 35, "hung", JUnitCase::Status::error},
    Look{"CRASH", 35, "crashed", JUnitCase::Status::error},
};
constexpr std::size_t kLongestWord = 5;
constexpr std::size_t kPrintedLines = 40;

const Look& look(Outcome outcome) { return kLooks[static_cast<std::size_t>(outcome)]; }

bool wants_colour() {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(STDOUT_FILENO) == 1 && (refusal == nullptr || *refusal == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

// Control characters in a driver's output must not reach the terminal.
void print_indented(std::string_view indent, std::string line) {
  std::ranges::replace_if(line, [](unsigned char letter) { return letter < ' ' && letter != '\t'; }, '?');
  fmt::print("{}{}\n", indent, line);
}

void print_excerpt(const std::string& printed) {
  const std::vector<std::string> lines = split(printed, '\n');
  for (std::size_t i = 0; i < std::min(lines.size(), kPrintedLines); ++i) print_indented("    | ", lines[i]);
  if (lines.size() > kPrintedLines) fmt::print("    | ({} more lines)\n", lines.size() - kPrintedLines);
}

}  // namespace

Results::Results(std::vector<Case> cases, const std::vector<Driver>& drivers)
    : cases_(std::move(cases)), name_width_(std::string_view("case").size()), colour_(wants_colour()) {
  for (const Case& test : cases_) name_width_ = std::max(name_width_, test.name.size());
  std::vector<std::string> labels;
  for (const Driver& driver : drivers) {
    const bool has_namesake = std::ranges::count(drivers, driver.platform, &Driver::platform) > 1;
    labels.push_back(has_namesake ? fmt::format("{} #{}", driver.platform, labels.size() + 1) : driver.platform);
    columns_.push_back({labels.back(), {}});
    fmt::print("{}: {}, from {}\n", labels.back(), driver.version, driver.library);
  }
  fmt::print("\n");
  print_row("case", "basis", labels);
}

void Results::add(Result result) {
  const std::size_t row = added_ / columns_.size();
  columns_[added_ % columns_.size()].results.push_back(std::move(result));
  if (++added_ % columns_.size() != 0) return;
  std::vector<std::string> cells;
  cells.reserve(columns_.size());
  for (const Column& column : columns_) cells.push_back(cell(column.results[row].outcome));
  print_row(cases_[row].name, cases_[row].basis(), cells);
}

std::string Results::cell(Outcome outcome) const {
  const Look& style = look(outcome);
  return colour_ ? fmt::format("\033[{}m{}\033[0m", style.colour, style.word) : std::string(style.word);
}

void Results::print_row(std::string_view name, std::string_view basis, const std::vector<std::string>& cells) const {
  constexpr std::size_t kColourBytes = std::string_view("\033[00m\033[0m").size();
  std::string row = fmt::format("{:{}}  {:9}", name, name_width_, basis);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::size_t width = std::max(columns_[i].label.size(), kLongestWord);
    row += fmt::format("  {:{}}", cells[i], width + (cells[i].starts_with('\033') ? kColourBytes : 0));
  }
  fmt::print("{}\n", trim(row));
  std::fflush(stdout);
}

void Results::print_reasons() const {
  for (std::size_t row = 0; row < cases_.size(); ++row) {
    const Case& test = cases_[row];
    if (std::ranges::all_of(columns_, [&](const Column& c) { return c.results[row].outcome == Outcome::pass; })) {
      continue;
    }
    fmt::print("\n");
    print_cases({test});
    for (const Column& column : columns_) {
      const Result& result = column.results[row];
      for (const std::string& reason : result.reasons) {
        print_indented(fmt::format("  {} on {}: ", cell(result.outcome), column.label), reason);
      }
      if (result.is_failure()) print_excerpt(result.printed);
    }
  }
}

void Results::print_totals() const {
  fmt::print("\n");
  for (const Column& column : columns_) {
    std::string totals;
    for (const Outcome outcome : {Outcome::pass, Outcome::skip, Outcome::fail, Outcome::hang, Outcome::crash}) {
      const auto count = std::ranges::count(column.results, outcome, &Result::outcome);
      if (count == 0 && outcome != Outcome::pass) continue;
      totals += fmt::format("{}{} {}", totals.empty() ? "" : ", ", count, look(outcome).counted);
    }
    std::size_t required = 0;
    for (std::size_t row = 0; row < cases_.size(); ++row) {
      if (cases_[row].required() && column.results[row].is_failure()) ++required;
    }
    if (required > 0) totals += fmt::format(" ({} of the failures in required cases)", required);
    fmt::print("{}: {}\n", column.label, totals);
  }
}

std::vector<JUnitSuite> Results::as_suites() const {
  std::vector<JUnitSuite> suites;
  for (const Column& column : columns_) {
    JUnitSuite suite{column.label, {}};
    for (std::size_t row = 0; row < column.results.size(); ++row) {
      const Result& result = column.results[row];
      std::string message;
      for (const std::string& reason : result.reasons) message += (message.empty() ? "" : "; ") + reason;
      const Look& style = look(result.outcome);
      suite.cases.push_back(
          {cases_[row].name, style.status, std::string(style.word), message, result.printed, result.duration.count()});
    }
    suites.push_back(std::move(suite));
  }
  return suites;
}

bool Results::any_failure() const {
  return std::ranges::any_of(
      columns_, [](const Column& column) { return std::ranges::any_of(column.results, &Result::is_failure); });
}

}  // namespace refcl::cli
