#include "cli/support/variables.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

#include "runtime/profile/profile_text.hpp"
#include "support/log.hpp"

namespace refcl::cli {
namespace {

// An error begins with its variable. A value that was not inherited came from the option.
std::string naming_the_option(const std::string& error, const Variables& variables) {
  for (const Setting& setting : setting_table()) {
    if (error.starts_with(setting.variable) &&
        variables.get(setting.variable) != Variables::inherited().get(setting.variable))
      return fmt::format("{} ({}){}", setting.option, setting.variable, error.substr(setting.variable.size()));
  }
  return error;
}

}  // namespace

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
  unset(name);
  entries_.push_back(fmt::format("{}={}", name, value));
}

void Variables::unset(std::string_view name) {
  const std::string start = std::string(name) + '=';
  std::erase_if(entries_, [&](const std::string& entry) { return entry.starts_with(start); });
}

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& string : strings) pointers.push_back(const_cast<char*>(string.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Settings settings_in(const Variables& variables) {
  return read_environment(c_strings(variables.entries()).data()).settings;
}

bool settings_are_right(const Variables& variables) {
  Environment environment = read_environment(c_strings(variables.entries()).data());
  try {
    if (environment.errors.empty()) std::ranges::for_each(environment.settings.devices, load_profile);
  } catch (const std::runtime_error& error) {
    environment.errors.push_back(std::string("REFCL_DEVICE: ") + error.what());
  }
  if (environment.errors.empty()) return true;
  for (const std::string& line : environment.warnings) print_message("warning: " + line);
  for (const std::string& line : environment.errors) print_message("error: " + naming_the_option(line, variables));
  return false;
}

}  // namespace refcl::cli
