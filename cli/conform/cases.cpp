#include "cli/conform/cases.hpp"

#include <fnmatch.h>

#include "cli/support/installation.hpp"
#include "cli/support/text.hpp"
#include "support/exit_status.hpp"

namespace refcl::cli {
namespace {

constexpr Seconds kListingLimit(60);

std::vector<Case> all_cases() {
  const std::string program = installed_file(kCasesProgram);
  const Finished listing = run_process({program, "--list"}, Variables::inherited(), {kListingLimit});
  if (!listing.succeeded()) throw UsageError("{} {}: {}", program, listing.ending(), trim(listing.errors));
  std::vector<Case> cases;
  for (const std::string& line : split(listing.output, '\n')) {
    const std::vector<std::string> fields = split(line, '\t');
    cases.push_back({fields.at(0), fields.at(1), fields.at(2) == "may-hang-gpu", fields.at(3)});
  }
  return cases;
}

bool matches(const std::string& name, const std::string& pattern) {
  return contains_ignoring_case(name, pattern) || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

// A pass takes both the case's word and a clean end: drivers call exit(0), and crash in exit handlers.
Result judge(const Finished& finished) {
  std::vector<std::string> failures;
  std::vector<std::string> skips;
  std::string last_step;
  bool passed = false;
  for (const std::string& line : split(finished.output, '\n')) {
    const std::size_t space = line.find(' ');
    const std::string word = line.substr(0, space);
    const std::string text = line.substr(space + 1);
    if (word == "fail") failures.push_back(text);
    if (word == "skip") skips.push_back(text);
    if (word == "step") last_step = text;
    if (word == "pass") passed = true;
  }

  const auto result = [&](Outcome outcome, std::vector<std::string> reasons) {
    return Result{outcome, std::move(reasons), finished.errors, finished.duration};
  };
  const bool exited = finished.cause == Finished::Cause::exit;
  if (exited && !failures.empty()) return result(Outcome::fail, failures);
  if (exited && !skips.empty()) return result(Outcome::skip, skips);
  if (passed && finished.succeeded()) return result(Outcome::pass, {});
  if (passed) last_step = "exit";
  failures.push_back("the process " + finished.ending() + (last_step.empty() ? "" : "; its last step: " + last_step));
  return result(finished.cause == Finished::Cause::time_limit ? Outcome::hang : Outcome::crash, failures);
}

}  // namespace

std::vector<Case> select_cases(const Selection& selection) {
  std::vector<Case> cases = all_cases();
  std::erase_if(cases, [&](const Case& test) {
    return !matches(test.name, selection.pattern) || (selection.required_only && !test.required()) ||
           (selection.gpu_safe && test.may_hang_gpu);
  });
  if (cases.empty()) throw UsageError("no case matches '{}'; see 'refcl conform --list'", selection.pattern);
  return cases;
}

void print_cases(const std::vector<Case>& cases) {
  for (const Case& test : cases) {
    fmt::print("{}  [{}{}{}{}]\n    {}\n", test.name, test.basis(), test.required() ? ": " : "", test.section,
               test.may_hang_gpu ? "; may hang a GPU" : "", test.statement);
  }
}

Result run_case(const Case& test, const Driver& driver, Seconds limit, unsigned repeat) {
  Variables variables = Variables::inherited();
  select_driver(variables, driver.library);
  const std::vector<std::string> words{installed_file(kCasesProgram), test.name, driver.platform, driver.library};
  Seconds total(0);
  for (unsigned run = 1;; ++run) {
    Result result = judge(run_process(words, variables, {limit}));
    result.duration = total += result.duration;
    if (result.is_failure() && repeat > 1) result.reasons.push_back(fmt::format("in run {} of {}", run, repeat));
    if (result.outcome != Outcome::pass || run == repeat) return result;
  }
}

}  // namespace refcl::cli
