// A map or an unmap. It has work only where the device has memory of its own.
#pragma once

#include <functional>
#include <memory>

#include "runtime/core/commands/command.hpp"
#include "runtime/core/commands/effect.hpp"

namespace refcl {

// Puts a command in its queue. If that throws, the call has mapped or unmapped nothing.
using SubmitCommand = std::function<void(std::unique_ptr<Command>)>;

// Returns the address at which the operand's region is mapped from now on.
void* map_region(const Operand& operand, cl_map_flags flags, const SubmitCommand& submit);

// False, with nothing submitted, if the memory object or SVM allocation has no mapping at that address.
bool unmap_region(Operand owner, const void* pointer, const SubmitCommand& submit);

}  // namespace refcl
