// Starts the judge, for `refcl compare` and `refcl extract`.
#pragma once

#include <cstdint>

#include "cli/support/subcommand.hpp"
#include "oracle/programs/judge_request.hpp"

namespace refcl::cli {

// --only WHAT, which may be repeated. `only` gets them all, as trace::Only takes them.
void add_only_option(CLI::App& parser, std::string& only);

struct JudgeOptions {
  std::uint64_t ulps = 0;
  double absolute = 0;
  double relative = 0;
  double timeout = 0;

  void add_to(CLI::App& parser);

  // Throws UsageError if the judge could not start with these.
  void require_usable() const;

  // Adds the tolerance to the request.
  int run(oracle::JudgeRequest request) const;
};

}  // namespace refcl::cli
