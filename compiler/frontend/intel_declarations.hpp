// The functions of cl_intel_subgroups and its companions, which Clang does not declare by itself.
#pragma once

#include <string>
#include <string_view>

#include "compiler/module.hpp"

namespace refcl::compiler {

// The name of each starts with this.
inline constexpr std::string_view kIntelFunctionPrefix = "intel_sub_group_";

// As OpenCL C. It is empty if the device has none of them. `version` is as __OPENCL_C_VERSION__.
std::string intel_declarations(const Device& device, unsigned version);

}  // namespace refcl::compiler
