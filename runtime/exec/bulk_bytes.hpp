// Copies and fills that the workers share, if they are large enough for that to pay.
#pragma once

#include "runtime/exec/workers.hpp"
#include "runtime/storage/region.hpp"

namespace refcl {

// Whether copying or filling it takes no longer than handing the job to another thread would.
bool is_small(const Region& region);

// As the functions of the same names in region.hpp.
void copy(Workers& workers, const Region& from, const Region& to);
void fill(Workers& workers, const Region& region, const std::byte* pattern, std::size_t pattern_size);

}  // namespace refcl
