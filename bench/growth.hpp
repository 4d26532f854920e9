// Work that grows in one direction each, other than in its source.
#pragma once

#include <string_view>

#include "bench/counters.hpp"

namespace refcl::bench {

// Does work in proportion to the size, checks its result, and returns the seconds that the work took.
using Growth = double (*)(Counters& counters, size_t size);

// Null if none has that name.
Growth find_growth(std::string_view name);

}  // namespace refcl::bench
