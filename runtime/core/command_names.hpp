// What messages call a command.
#pragma once

#include <CL/cl.h>

#include <string>
#include <string_view>

#include "runtime/core/command.hpp"

namespace refcl {

// The call that enqueues a command of this type.
std::string_view function_of(cl_command_type type);

// "kernel 'blur'" for a launch, and otherwise that call.
std::string name_of(cl_command_type type, const Command* command);

}  // namespace refcl
