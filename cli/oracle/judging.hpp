// Starts the judge, for `refcl compare` and `refcl extract`.
#pragma once

#include <cstdint>

#include "cli/support/subcommand.hpp"

namespace refcl::cli {

struct JudgeOptions {
  std::uint64_t ulps = 0;
  double absolute = 0;
  double relative = 0;
  double timeout = 0;

  void add_to(CLI::App& parser);

  // Throws UsageError if the judge could not start with these.
  void require_usable() const;

  // `task` is the rest of the judge's arguments. `shown_as` is empty for a trace that is not kept.
  int run(const std::string& trace, const std::string& shown_as, const std::vector<std::string>& task) const;
};

}  // namespace refcl::cli
