// Puts incidents into words.
#pragma once

#include <string>

#include "runtime/check/kernel/checked_launch.hpp"

namespace refcl::check::kernel {

// "argument 1 'out'"
std::string name_of_argument(const compiler::Kernel& kernel, std::size_t index);

// One finding for each line and what happened there.
void report_incidents(const CheckedLaunch& launch, const Incidents& incidents, FindingSink& sink);

SourceLocation location_of(const abi::check::Tables& tables, const abi::check::Position& position);

// The `site` with which the sink gets the warning about an entry of Tables::hazards.
std::string key_of_hazard(const CheckedLaunch& launch, std::uint32_t index);

}  // namespace refcl::check::kernel
