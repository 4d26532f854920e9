// The kinds of statement in which work-items communicate: barriers, collective functions and atomics.
#pragma once

#include "oracle/fuzz/kernels/draft.hpp"

namespace refcl::fuzz {

std::string barrier(Scope& scope);
std::string exchange(Scope& scope);
std::string sub_group_exchange(Scope& scope);
std::string work_group_function(Scope& scope);
std::string sub_group_function(Scope& scope);
std::string sub_group_extension(Scope& scope);
std::string non_uniform_function(Scope& scope);
std::string warp_exchange(Scope& scope);
std::string global_atomic(Scope& scope);
std::string local_atomic(Scope& scope);

}  // namespace refcl::fuzz
