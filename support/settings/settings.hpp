// The REFCL_ variables. One table defines them for the driver, for `refcl run` and for the reference page.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/findings/finding_kind.hpp"
#include "support/findings/suppressions.hpp"
#include "support/settings/fault.hpp"

namespace refcl {

enum class LogLevel { off, errors, calls };

enum class ScheduleKind { fast, serial, lazy, random };

struct Settings {
  unsigned threads = 0;  // 0: as many as the process may use
  LogLevel log = LogLevel::off;
  bool caches = true;
  std::string cache_folder;                    // absolute; empty for the default
  std::vector<std::string> devices = {"cpu"};  // for load_profile
  ScheduleKind schedule = ScheduleKind::fast;
  std::uint64_t seed = 0;  // of the `random` schedule
  unsigned x86_level = 0;  // 3 for x86-64-v3; 0 for native
  unsigned lanes = 0;      // if not 0, the vectorizer's tests overrule its cost model
  FindingKinds check;
  std::string report;
  Suppressions suppressions;
  std::map<std::string, std::size_t> baseline;  // how many findings have each fingerprint
  bool halts_on_error = false;
  std::vector<Fault> faults;
  std::string timeline;
  double timeout = 0;       // in seconds; 0 is none
  std::string dump_folder;  // absolute
  bool debugs = false;
  bool names_for_perf = false;
};

struct Setting {
  std::string_view variable;     // REFCL_THREADS
  std::string_view option;       // --threads
  std::string_view placeholder;  // N; empty for a flag, which sets its variable to 1
  std::string_view allowed;      // completes "must be ..."
  std::string_view help;
  // False for a value that is not allowed. Throws std::runtime_error where there is more to say.
  bool (*apply)(std::string_view value, Settings& settings);
};

std::span<const Setting> setting_table();

struct Environment {
  Settings settings;
  std::vector<std::string> errors;    // one line for each wrong value
  std::vector<std::string> warnings;  // one line for each REFCL_ name that is no setting
};

// Reads a null-terminated list of NAME=VALUE strings, such as `environ`.
Environment read_environment(const char* const* variables);

// The settings of this process, read once. The first call prints any errors and warnings.
const Environment& environment();

}  // namespace refcl
