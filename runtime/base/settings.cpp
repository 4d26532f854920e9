#include "runtime/base/settings.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>

#include "runtime/base/immortal.hpp"
#include "runtime/base/log.hpp"

namespace refcl {
namespace {

constexpr unsigned kMaxThreads = 1024;

bool apply_threads(std::string_view value, Settings& settings) {
  unsigned count = 0;
  const auto [end, error] = std::from_chars(value.begin(), value.end(), count);
  if (error != std::errc{} || end != value.end() || count < 1 || count > kMaxThreads) return false;
  settings.threads = count;
  return true;
}

bool apply_log(std::string_view value, Settings& settings) {
  if (value != "errors" && value != "calls") return false;
  settings.log = value == "errors" ? LogLevel::errors : LogLevel::calls;
  return true;
}

bool apply_device(std::string_view value, Settings& settings) {
  if (value != "cpu" && value != "gpu") return false;
  settings.device = value;
  return true;
}

constexpr std::array kTable{
    Setting{"REFCL_THREADS", "--threads", "N", "a whole number from 1 to 1024",
            "How many threads run commands. The default respects CPU affinity and the cgroup's quota.", apply_threads},
    Setting{"REFCL_LOG", "--log", "LEVEL", "'errors' or 'calls'",
            "Prints to standard error why each failed call failed (errors), or every call as well (calls).", apply_log},
    Setting{"REFCL_DEVICE", "--device", "PROFILE", "'cpu' or 'gpu'",
            "The device that the platform offers. The default is cpu; gpu lets GPU-only programs start.", apply_device},
};

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string_view nearest_variable(std::string_view name) {
  return std::ranges::min(kTable, {}, [&](const Setting& setting) { return edit_distance(name, setting.variable); })
      .variable;
}

}  // namespace

std::span<const Setting> setting_table() { return kTable; }

Environment read_environment(const char* const* variables) {
  Environment result;
  for (; variables != nullptr && *variables != nullptr; ++variables) {
    const std::string_view entry = *variables;
    const std::size_t equals = entry.find('=');
    if (!entry.starts_with("REFCL_") || equals == std::string_view::npos) continue;
    const std::string_view name = entry.substr(0, equals);
    const std::string_view value = entry.substr(equals + 1);
    const auto* setting = std::ranges::find(kTable, name, &Setting::variable);
    if (setting == kTable.end()) {
      result.warnings.push_back(fmt::format("{} is not a setting; did you mean {}?", name, nearest_variable(name)));
    } else if (!value.empty() && !setting->apply(value, result.settings)) {
      result.errors.push_back(fmt::format("{} must be {}, not '{}'", name, setting->allowed, value));
    }
  }
  return result;
}

const Environment& environment() {
  static const Immortal<Environment> instance([] {
    Environment result = read_environment(environ);
    for (const std::string& line : result.warnings) print_message("warning: " + line);
    for (const std::string& line : result.errors) print_message("error: " + line);
    return result;
  }());
  return *instance;
}

}  // namespace refcl
