// What a reduced kernel still uses, which names its fault and tells it from others.
#pragma once

#include <set>

#include "oracle/fuzz/kernels/kernel.hpp"

namespace refcl::fuzz {

// Built-in functions without their types, such as "convert_sat", and the rarer keywords.
using Suspects = std::set<std::string>;

Suspects suspects_in(std::string_view source);

// The suspects, or if there is none, words such as "loops" and "structures".
Suspects essence_of(std::string_view source);

// It may no longer build.
Kernel without(Kernel kernel, const Suspects& suspects);

}  // namespace refcl::fuzz
