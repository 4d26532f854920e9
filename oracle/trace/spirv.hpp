// The little that the recorder and the judge need to know of a SPIR-V module. Any bytes are safe.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace refcl::trace {

// The module with these as the defaults of its specialization constants, by SpecId. So a trace needs no place for them.
std::string with_defaults(std::string_view module, const std::map<std::uint32_t, std::uint64_t>& constants);

// Whether an operation's FPFastMathMode allows what -cl-unsafe-math-optimizations does.
bool allows_unsafe_math(std::string_view module);

}  // namespace refcl::trace
