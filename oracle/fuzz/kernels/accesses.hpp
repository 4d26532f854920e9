// Loads and stores of global memory. Each buffer is just large enough, so one element too far is a fault.
#pragma once

#include "oracle/fuzz/kernels/draft.hpp"

namespace refcl::fuzz {

struct Pattern {
  std::string guarded(const std::string& statement) const {
    return guard.empty() ? statement : fill("if ($0) $1", {guard, statement});
  }

  std::string index;
  int count;
  std::string guard = {};   // if there is one, only work-items for which it holds may make the access
  std::string family = {};  // patterns of one family give each element to the same work-item
};

// No two work-items get the same element.
Pattern own_pattern(Scope& scope);
// For loads, whose result is of that level.
Pattern shared_pattern(Scope& scope, Level level);

std::string load_from(Scope& scope, const Type& type, const Pattern& pattern);
std::string store_to(Scope& scope, const Type& type, const Pattern& pattern, const std::string& value);

}  // namespace refcl::fuzz
