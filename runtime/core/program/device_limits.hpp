// The limits of a profile that a kernel's arguments can exceed. Each is refused as GPUs refuse it.
#pragma once

#include "runtime/core/memory/memory.hpp"
#include "runtime/core/program/kernel.hpp"

namespace refcl {

// Local memory, constant variables, and the number and size of arguments. Throws CL_OUT_OF_RESOURCES.
void require_arguments_fit(const Kernel& kernel, const Device& device);

// The same for one buffer behind a `constant` pointer.
void require_constant_fits(const compiler::Kernel& kernel, std::size_t index, const Memory& buffer,
                           const Profile& profile);

}  // namespace refcl
