#include "support/settings/fault.hpp"

#include <stdexcept>

#include "entry_points.hpp"
#include "support/error.hpp"
#include "support/extensions.hpp"
#include "support/words.hpp"

namespace refcl {
namespace {

std::vector<std::string_view> function_names() {
#define NAME(function) #function,
  std::vector<std::string_view> names = {REFCL_FOR_EACH_ENTRY_POINT(NAME) "clGetKernelSuggestedLocalWorkSize"};
#undef NAME
  for (const Extension& extension : extension_table())
    names.insert(names.end(), extension.functions.begin(), extension.functions.end());
  return names;
}

cl_int code_named(std::string_view name) {
  for (cl_int code = -1; code >= CL_MAX_SIZE_RESTRICTION_EXCEEDED; --code) {
    if (name.starts_with("CL_") && error_name(code) == name) return code;
  }
  throw std::runtime_error(fmt::format("'{}' is no error code, such as CL_OUT_OF_HOST_MEMORY", name));
}

}  // namespace

Fault Fault::parse(std::span<const std::string_view> parts) {
  Fault fault = {.function = std::string(parts.front())};
  if (parts.size() > 2 && parts.back() == "command") {
    fault.fails_the_command = true;
    parts = parts.first(parts.size() - 1);
  }
  if (parts.size() < 2 || parts.size() > 3 || !parse_number(parts[1], fault.call) || fault.call == 0) {
    throw std::runtime_error(
        "must be FUNCTION:N or FUNCTION:N:CL_CODE, with N from 1, and perhaps :command at the end");
  }
  if (const std::string_view nearest = nearest_word(fault.function, function_names()); nearest != fault.function) {
    throw std::runtime_error(fmt::format("'{}' is no OpenCL function; did you mean {}?", fault.function, nearest));
  }
  if (fault.fails_the_command && !fault.function.starts_with("clEnqueue")) {
    throw std::runtime_error(fmt::format("{} enqueues no command that could fail", fault.function));
  }
  if (parts.size() == 3) fault.code = code_named(parts[2]);
  return fault;
}

}  // namespace refcl
