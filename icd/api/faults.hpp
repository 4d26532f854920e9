// REFCL_FAIL: calls and commands that fail on demand.
#pragma once

#include <CL/cl.h>

#include <string_view>

namespace refcl::api {

// At the start of every call. Counts it, and throws if it is one that is to fail.
void inject_fault(std::string_view function);

// The code that the command of this thread's present call is to fail with when its turn comes, or CL_SUCCESS.
cl_int fault_of_command() noexcept;

}  // namespace refcl::api
