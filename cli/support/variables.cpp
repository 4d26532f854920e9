#include "cli/support/variables.hpp"

#include <unistd.h>

#include "runtime/base/log.hpp"
#include "runtime/base/settings.hpp"

namespace refcl::cli {

Variables Variables::inherited() {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) variables.entries_.emplace_back(*entry);
  return variables;
}

std::string Variables::get(std::string_view name) const {
  const std::string start = std::string(name) + '=';
  for (const std::string& entry : entries_) {
    if (entry.starts_with(start)) return entry.substr(start.size());
  }
  return "";
}

void Variables::set(std::string_view name, std::string_view value) {
  const std::string start = std::string(name) + '=';
  std::erase_if(entries_, [&](const std::string& entry) { return entry.starts_with(start); });
  entries_.push_back(start + std::string(value));
}

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& string : strings) pointers.push_back(const_cast<char*>(string.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

bool settings_are_right(const Variables& variables) {
  const Environment environment = read_environment(c_strings(variables.entries()).data());
  if (environment.errors.empty()) return true;
  for (const std::string& line : environment.warnings) print_message("warning: " + line);
  for (const std::string& line : environment.errors) print_message("error: " + line);
  return false;
}

}  // namespace refcl::cli
