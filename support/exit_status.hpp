// The command's exit statuses, and the error that ends it before any work is done.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace refcl {

constexpr int kSuccess = 0;
constexpr int kCaseFailed = 1;
constexpr int kWrongUsage = 2;
constexpr int kNotTested = 2;
constexpr int kErrorFound = 66;
constexpr int kTimedOut = 124;       // as that of timeout(1)
constexpr int kNotExecutable = 126;  // these two as in a shell
constexpr int kNotFound = 127;

struct UsageError : std::runtime_error {
  template <class... Arguments>
  explicit UsageError(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

}  // namespace refcl
