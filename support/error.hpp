// How the runtime refuses a call: the specification's code, and a sentence that says why.
#pragma once

#include <CL/cl.h>
#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace refcl {

class Error : public std::runtime_error {
 public:
  Error(cl_int code, const std::string& reason, const void* stale_handle = nullptr)
      : std::runtime_error(reason), code_(code), stale_handle_(stale_handle) {}
  cl_int code() const noexcept { return code_; }
  const void* stale_handle() const noexcept { return stale_handle_; }

 private:
  cl_int code_;
  const void* stale_handle_;
};

[[noreturn]] void throw_error(cl_int code, fmt::string_view reason, fmt::format_args arguments);

template <class... Arguments>
[[noreturn]] void fail(cl_int code, fmt::format_string<const Arguments&...> reason, const Arguments&... arguments) {
  throw_error(code, reason, fmt::make_format_args(arguments...));
}

template <class... Arguments>
void require(bool condition, cl_int code, fmt::format_string<const Arguments&...> reason,
             const Arguments&... arguments) {
  if (!condition) [[unlikely]] {
    throw_error(code, reason, fmt::make_format_args(arguments...));
  }
}

// The exception being handled, as a code and a reason. Both are valid until its handler ends.
struct Failure {
  cl_int code;
  std::string_view reason;
  const void* stale_handle = nullptr;  // if the reason is that this one had been released
};
Failure current_failure() noexcept;

// "CL_INVALID_VALUE" for -30.
std::string_view error_name(cl_int code) noexcept;

// Sizes from the application: an overflow is refused with `code`.
size_t checked_sum(size_t a, size_t b, cl_int code);
size_t checked_product(size_t a, size_t b, cl_int code);

}  // namespace refcl
