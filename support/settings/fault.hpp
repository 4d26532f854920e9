// One element of REFCL_FAIL: FUNCTION:N[:CL_CODE][:command].
#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace refcl {

struct Fault {
  // From the parts between the colons. Throws std::runtime_error with the cause.
  static Fault parse(std::span<const std::string_view> parts);

  std::string function;
  std::uint64_t call = 0;  // from 1
  cl_int code = CL_OUT_OF_RESOURCES;
  bool fails_the_command = false;  // the call succeeds, and its command is terminated
};

}  // namespace refcl
