// What main knows of a subcommand. Each one lives in the file of its name.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>
#include <vector>

namespace refcl::cli {

struct Subcommand {
  CLI::App* parser;
  // Takes "--" and all that follows it, as typed, and returns the exit status.
  std::function<int(const std::vector<std::string>& tail)> execute;
};

Subcommand add_run(CLI::App& command);
Subcommand add_check(CLI::App& command);
Subcommand add_shake(CLI::App& command);
Subcommand add_cover(CLI::App& command);
Subcommand add_conform(CLI::App& command);
Subcommand add_profile(CLI::App& command);
Subcommand add_record(CLI::App& command);
Subcommand add_replay(CLI::App& command);
Subcommand add_compare(CLI::App& command);
Subcommand add_extract(CLI::App& command);
Subcommand add_reduce(CLI::App& command);
Subcommand add_fuzz(CLI::App& command);

}  // namespace refcl::cli
