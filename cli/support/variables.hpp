// The environment of a process that is about to start.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/settings/settings.hpp"

namespace refcl::cli {

class Variables {
 public:
  static Variables inherited();

  // Empty if it is not set.
  std::string get(std::string_view name) const;
  void set(std::string_view name, std::string_view value);
  void unset(std::string_view name);
  const std::vector<std::string>& entries() const { return entries_; }

 private:
  std::vector<std::string> entries_;  // NAME=VALUE
};

// The null-terminated list that exec takes. It points into `strings`.
std::vector<char*> c_strings(const std::vector<std::string>& strings);

Settings settings_in(const Variables& variables);

// Whether every REFCL_ setting has an allowed value. If not, says what is wrong.
bool settings_are_right(const Variables& variables);

}  // namespace refcl::cli
