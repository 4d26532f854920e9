// Names code for `perf`, by the map file of tools/perf/Documentation/jit-interface.txt in Linux.
#pragma once

#include <cstdint>
#include <string_view>

namespace refcl::compiler::jit {

// The map has no times, so no other code may ever take these addresses.
void add_to_perf_map(std::uint64_t address, std::uint64_t size, std::string_view name);

}  // namespace refcl::compiler::jit
