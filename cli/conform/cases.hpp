// Lists and runs the behaviour cases, through the program that holds them (see conformance/main.cpp).
#pragma once

#include <string>
#include <vector>

#include "cli/support/driver.hpp"
#include "cli/support/process.hpp"

namespace refcl::cli {

struct Case {
  std::string name;
  std::string section;  // of the specification; empty for refcl's own promise
  bool may_hang_gpu;
  std::string statement;

  bool required() const { return !section.empty(); }
  const char* basis() const { return required() ? "required" : "reference"; }
};

struct Selection {
  std::string pattern;
  bool required_only = false;
  bool gpu_safe = false;
};

// Throws UsageError if no case is left: a run that tests nothing must not look like a success.
std::vector<Case> select_cases(const Selection& selection);

void print_cases(const std::vector<Case>& cases);

enum class Outcome { pass, skip, fail, hang, crash };

struct Result {
  Outcome outcome;
  std::vector<std::string> reasons;
  std::string printed;  // by the driver or a sanitizer
  Seconds duration;

  bool is_failure() const { return outcome != Outcome::pass && outcome != Outcome::skip; }
};

// Runs a case `repeat` times, each in a new process, and stops at the first run that does not pass.
Result run_case(const Case& test, const Driver& driver, Seconds limit, unsigned repeat);

}  // namespace refcl::cli
