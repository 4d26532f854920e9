// Finds the program that a user has named, and says what is wrong if it cannot be executed.
#pragma once

#include <string>
#include <vector>

#include "cli/support/variables.hpp"

namespace refcl::cli {

// 0 if there is a program of this name to start. Otherwise says why not, and returns a shell's exit status.
int check_runnable(const std::string& program);

// Becomes the program, looked up on PATH. Returns only on failure, after saying why, with a shell's exit status.
int replace_process(const std::vector<std::string>& words, const Variables& variables);

}  // namespace refcl::cli
