// Starts the judge, for `refcl compare`, `extract` and `reduce`.
#pragma once

#include <cstdint>

#include "cli/support/subcommand.hpp"
#include "cli/support/variables.hpp"
#include "oracle/programs/judge_request.hpp"

namespace refcl::cli {

// --only WHAT, which may be repeated. `only` gets them all, as trace::Only takes them.
void add_only_option(CLI::App& parser, std::string& only);

// Throws UsageError.
std::uint64_t command_number(const std::string& text);

Variables variables_for_judge();

struct JudgeOptions {
  std::uint64_t ulps = 0;
  double absolute = 0;
  double relative = 0;
  double timeout = 0;

  void add_to(CLI::App& parser);

  // Throws UsageError if the judge could not start with these.
  void require_usable() const;

  // Both add the tolerance to the request.
  std::vector<std::string> words(oracle::JudgeRequest request) const;
  int run(const oracle::JudgeRequest& request) const;
};

}  // namespace refcl::cli
