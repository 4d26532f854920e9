#include "support/settings/settings.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <stdexcept>

#include "support/findings/baseline.hpp"
#include "support/findings/report_name.hpp"
#include "support/immortal.hpp"
#include "support/log.hpp"
#include "support/processor.hpp"
#include "support/words.hpp"

namespace refcl {
namespace {

constexpr unsigned kMaxThreads = 1024;
constexpr std::size_t kMaxDevices = 64;
constexpr double kMaxTimeout = 1e6;

bool apply_threads(std::string_view value, Settings& settings) {
  return parse_number(value, settings.threads) && settings.threads >= 1 && settings.threads <= kMaxThreads;
}

bool apply_log(std::string_view value, Settings& settings) {
  if (value != "errors" && value != "calls") return false;
  settings.log = value == "errors" ? LogLevel::errors : LogLevel::calls;
  return true;
}

bool apply_cache(std::string_view value, Settings& settings) {
  std::error_code no_working_folder;
  if (value != "off") settings.cache_folder = std::filesystem::absolute(value, no_working_folder);
  settings.caches = !settings.cache_folder.empty();
  return true;
}

bool apply_device(std::string_view value, Settings& settings) {
  const std::vector<std::string_view> names = split_list(value);
  settings.devices = {names.begin(), names.end()};
  return names.size() <= kMaxDevices && std::ranges::count(names, "") == 0;
}

bool apply_fail(std::string_view value, Settings& settings) {
  for (const std::string_view fault : split_list(value))
    settings.faults.push_back(Fault::parse(split_list(fault, ':')));
  return true;
}

bool apply_timeline(std::string_view value, Settings& settings) {
  settings.timeline = value;
  return true;
}

bool apply_timeout(std::string_view value, Settings& settings) {
  return parse_number(value, settings.timeout) && settings.timeout > 0 && settings.timeout <= kMaxTimeout;
}

bool apply_schedule(std::string_view value, Settings& settings) {
  constexpr std::string_view kRandom = "random:";
  if (value == "serial") settings.schedule = ScheduleKind::serial;
  if (value == "lazy") settings.schedule = ScheduleKind::lazy;
  if (value.starts_with(kRandom) && parse_number(value.substr(kRandom.size()), settings.seed)) {
    settings.schedule = ScheduleKind::random;
  }
  return value == "fast" || settings.schedule != ScheduleKind::fast;
}

bool apply_target(std::string_view value, Settings& settings) {
  constexpr std::string_view kPrefix = "x86-64-v";
  if (value == "native") return true;
  unsigned& level = settings.x86_level;
  if (!value.starts_with(kPrefix) || !parse_number(value.substr(kPrefix.size()), level) || level < 2 || level > 4) {
    return false;
  }
  if (level > x86_level()) throw std::runtime_error(fmt::format("this processor cannot run code for {}", value));
  return true;
}

bool apply_check(std::string_view value, Settings& settings) {
  for (const std::string_view name : split_list(value)) {
    if (name == "all") {
      settings.check = FindingKinds::all();
    } else if (const std::optional<FindingKind> kind = finding_kind_named(name)) {
      settings.check.add(*kind);
    } else {
      return false;
    }
  }
  return true;
}

bool apply_report(std::string_view value, Settings& settings) {
  if (is_sarif(value)) throw std::runtime_error("only 'refcl check' writes SARIF; name a .jsonl file");
  settings.report = value;
  return true;
}

bool apply_suppressions(std::string_view value, Settings& settings) {
  settings.suppressions = Suppressions::load(std::string(value));
  return true;
}

bool apply_dump(std::string_view value, Settings& settings) {
  settings.dump_folder = std::filesystem::absolute(value).lexically_normal();
  return true;
}

template <bool Settings::* kFlag>
bool apply_flag(std::string_view value, Settings& settings) {
  settings.*kFlag = value == "1";
  return value == "0" || value == "1";
}

bool apply_baseline(std::string_view value, Settings& settings) {
  settings.baseline = load_baseline(std::string(value));
  return true;
}

constexpr std::array kTable{
    Setting{"REFCL_THREADS", "--threads", "N", "a whole number from 1 to 1024",
            "How many threads run commands. The default respects CPU affinity and the cgroup's quota.", apply_threads},
    Setting{"REFCL_LOG", "--log", "LEVEL", "'errors' or 'calls'",
            "Prints to standard error why each failed call failed (errors), or every call as well (calls).", apply_log},
    Setting{"REFCL_CACHE", "--cache", "FOLDER", "the path of a folder, or 'off'",
            "Where built programs and kernels are kept for later runs. The default is refcl in the XDG cache folder.",
            apply_cache},
    Setting{"REFCL_DEVICE", "--device", "PROFILE",
            "'cpu', 'gpu', 'minimal', 'nvidia', 'amd', 'intel', 'adreno', 'mali' or the path of a profile, or up to 64 "
            "of these with commas between them",
            "The devices that the platform offers. The default is cpu; gpu lets GPU-only programs start.",
            apply_device},
    Setting{"REFCL_SCHEDULE", "--schedule", "SCHEDULE", "'fast', 'serial', 'lazy' or 'random:SEED' with a whole number",
            "When and in which order work runs. The default is fast.", apply_schedule},
    Setting{"REFCL_TARGET", "--target", "TARGET", "'native', 'x86-64-v2', 'x86-64-v3' or 'x86-64-v4'",
            "The instructions that kernels may use. The default is native. All but x86-64-v2 give the same bits.",
            apply_target},
    Setting{"REFCL_CHECK", "--check", "KINDS",
            "'all', or a comma-separated list of out-of-bounds, misaligned, access-flags, data-race, "
            "barrier-divergence, uninitialized, undefined-result, image-misuse, invalid-argument, unfinished-copy, "
            "aliasing, command-race, mapped-access, host-pointer, undeclared-svm, stale-handle, leak and api-error",
            "The kinds of bug to look for. Findings go to standard error.", apply_check},
    Setting{"REFCL_REPORT", "--report", "FILE", "the path of a file",
            "A file that findings are appended to, as JSON Lines.", apply_report},
    Setting{"REFCL_SUPPRESSIONS", "--suppressions", "FILE", "the path of a suppressions file",
            "Findings not to report, by kind and place.", apply_suppressions},
    Setting{"REFCL_BASELINE", "--baseline", "FILE", "the path of an earlier JSON Lines report",
            "Findings that are known. They are counted, but are not shown and fail nothing.", apply_baseline},
    Setting{"REFCL_HALT_ON_ERROR", "--halt-on-error", "", "'0' or '1'",
            "Aborts a process at its first error, so that the test that made it fails.",
            apply_flag<&Settings::halts_on_error>},
    Setting{"REFCL_FAIL", "--fail", "FAULT", "FUNCTION:N[:CL_CODE][:command], or several with commas between them",
            "Fails the Nth call of a function, by default with CL_OUT_OF_RESOURCES. With :command, the call succeeds "
            "and its command fails.",
            apply_fail},
    Setting{"REFCL_TIMELINE", "--timeline", "FILE", "the path of a file",
            "A file for a timeline of commands, waits, callbacks and builds, in Chrome's trace-event JSON.",
            apply_timeline},
    Setting{"REFCL_TIMEOUT", "--timeout", "SECONDS", "a plain number above 0 and up to 1000000",
            "After this time, says who waits for what and ends the process with status 124.", apply_timeout},
    Setting{"REFCL_DUMP", "--dump", "FOLDER", "the path of a folder",
            "Where each program's source and build options are written. Findings then name files that can be opened.",
            apply_dump},
    Setting{"REFCL_DEBUG", "--debug", "", "'0' or '1'",
            "Builds every program for a debugger, as the build option -g does, and by default uses one thread.",
            apply_flag<&Settings::debugs>},
    Setting{"REFCL_PERF", "--perf", "", "'0' or '1'", "Names kernels for perf, in /tmp/perf-PID.map.",
            apply_flag<&Settings::names_for_perf>},
};

std::string_view nearest_variable(std::string_view name) {
  std::array<std::string_view, kTable.size()> variables;
  std::ranges::transform(kTable, variables.begin(), &Setting::variable);
  return nearest_word(name, variables);
}

// Returns what is wrong with the value, if anything is.
std::optional<std::string> apply(const Setting& setting, std::string_view value, Settings& settings) {
  try {
    if (value.empty() || setting.apply(value, settings)) return std::nullopt;
    return fmt::format("{} must be {}, not '{}'", setting.variable, setting.allowed, value);
  } catch (const std::runtime_error& error) {
    return fmt::format("{}: {}", setting.variable, error.what());
  }
}

}  // namespace

std::span<const Setting> setting_table() { return kTable; }

Environment read_environment(const char* const* variables) {
  Environment result;
  for (; variables != nullptr && *variables != nullptr; ++variables) {
    const std::string_view entry = *variables;
    const std::size_t equals = entry.find('=');
    if (entry.starts_with("_REFCL_LANES=")) parse_number(entry.substr(equals + 1), result.settings.lanes);
    if (!entry.starts_with("REFCL_") || equals == std::string_view::npos) continue;
    const std::string_view name = entry.substr(0, equals);
    const std::string_view value = entry.substr(equals + 1);
    const auto* setting = std::ranges::find(kTable, name, &Setting::variable);
    if (setting == kTable.end()) {
      result.warnings.push_back(fmt::format("{} is not a setting; did you mean {}?", name, nearest_variable(name)));
    } else if (const std::optional<std::string> error = apply(*setting, value, result.settings)) {
      result.errors.push_back(*error);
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
