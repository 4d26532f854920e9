// How the object code of a program's variables tells where those are that the host may read and write.
#pragma once

#include <cstddef>
#include <cstdint>

namespace refcl::abi {

struct HostVariable {
  std::byte* address;
  std::uint64_t size;
};

// With the name that the host knows a variable by, it is the symbol of its HostVariable.
inline constexpr const char* kHostVariablePrefix = "__refcl_host_variable.";

}  // namespace refcl::abi
