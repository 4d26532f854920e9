// Reads the application's memory, which it may have given back to the system.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "runtime/storage/region.hpp"

namespace refcl::check {

// False if some of the bytes are gone.
bool read_foreign(const std::byte* from, std::byte* to, std::size_t size);

// Nothing if some are gone.
std::optional<std::uint64_t> hash_foreign(const Region& region);

}  // namespace refcl::check
