// What messages call a command.
#pragma once

#include <CL/cl.h>

#include <string>

#include "runtime/core/commands/command.hpp"

namespace refcl {

// "kernel 'blur'" for a launch, and otherwise the call that enqueues a command of this type.
std::string name_of(cl_command_type type, const Command* command);

}  // namespace refcl
