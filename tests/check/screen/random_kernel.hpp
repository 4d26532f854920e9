// Seeded kernels without any fault, in which one can be planted.
#pragma once

#include <cstdint>

#include "tests/check/screen/both_checkers.hpp"

namespace refcl::check {

enum class Bug { none, missing_barrier, shifted_index, dropped_store };

// A seed gives the same kernel and launch for each bug, but for one place. The bug may turn out to be harmless.
Trial random_trial(std::uint64_t seed, Bug bug);

}  // namespace refcl::check
