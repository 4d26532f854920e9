// Finds out what a driver's compiler predefines, so that refcl can take the same branches of a source.
#pragma once

#include "oracle/record/proxies.hpp"

namespace refcl::record {

// Runs a small kernel on a private queue, under the recorder's lock, for names that it has not asked about before.
// Leaves out what it cannot find out.
std::vector<trace::Macro> predefined_macros(const Recipe& recipe, const Queue& queue);

}  // namespace refcl::record
