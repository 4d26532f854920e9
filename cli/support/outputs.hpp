// The guard that every file named for output passes, so that a slip on the command line destroys nothing.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/support/variables.hpp"

namespace refcl::cli {

constexpr std::string_view kTraceOption = "-o";

struct Output {
  std::string_view option;
  std::string path;  // empty if none is wanted
};

// Throws UsageError if an output cannot be written, or would replace a program, a trace, an input or another output.
// The inputs are the files that `words` or the settings name, and standard input. It makes and changes no file.
void require_safe_outputs(const std::vector<Output>& outputs, const std::vector<std::string>& words,
                          const Variables& variables);

// Makes the folder if need be. Throws UsageError if no file can be written in it.
void make_output_folder(std::string_view option, const std::string& path);

}  // namespace refcl::cli
