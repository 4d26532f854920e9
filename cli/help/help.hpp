// Help outside the command. It is made from the definitions that give --help, so it cannot go stale.
#pragma once

#include <CLI/CLI.hpp>
#include <string>

namespace refcl::cli {

// refcl(1), in roff.
std::string manual_page(const CLI::App& command);

// A script for bash to source.
std::string bash_completion(const CLI::App& command);

}  // namespace refcl::cli
