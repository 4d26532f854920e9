// OpenCL C's printf, which generated code calls as abi::PrintfFunction.
#pragma once

#include <cstdint>

#include "compiler/abi/group.h"

namespace refcl::compiler::jit {

// Hands the whole text to the group's abi::Output and returns 0. If the format is invalid or does not fit the
// arguments, prints nothing and returns -1.
std::int32_t kernel_printf(const refcl_group* group, const char* format, const std::uint64_t* words,
                           std::uint64_t word_count) noexcept;

// Likewise, to Output::fail_assertion.
std::int32_t fail_assertion(const refcl_group* group, const char* format, const std::uint64_t* words,
                            std::uint64_t word_count) noexcept;

}  // namespace refcl::compiler::jit
