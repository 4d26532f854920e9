// Coverage as text: for tools, and for the terminal.
#pragma once

#include <string>

#include "cli/cover/merged_coverage.hpp"

namespace refcl::cli {

// Whether a tracefile can name the file. `genhtml` gives up at one that it cannot open.
bool can_be_reported(const std::string& file);

// A tracefile, as geninfo(1) describes it.
std::string to_lcov(const MergedCoverage& coverage);

// A row for each kernel, and the total. It has no line end after the last.
std::string to_table(const MergedCoverage& coverage);

}  // namespace refcl::cli
