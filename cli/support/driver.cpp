#include "cli/support/driver.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "cli/support/installation.hpp"
#include "cli/support/process.hpp"
#include "cli/support/text.hpp"
#include "support/exit_status.hpp"
#include "support/log.hpp"
#include "support/text_file.hpp"

namespace refcl::cli {
namespace {

namespace fs = std::filesystem;

constexpr Seconds kProbeLimit(60);
constexpr const char* kSystemVendors = "/etc/OpenCL/vendors";

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

// Empty if an .icd file names no library. Throws std::runtime_error if it cannot be read.
std::string library_of(const fs::path& file) {
  if (file.extension() != ".icd") return fs::absolute(file);
  const std::string text = read_text_file(file);
  return std::string(trim(text.substr(0, text.find('\n'))));
}

struct Probe {
  std::vector<Driver> platforms;
  std::string problem;  // why there are none
};

Probe probe(const std::string& library) {
  Variables variables = Variables::inherited();
  select_driver(variables, library);
  const Finished finished = run_process({installed_file(kPlatformsProgram), library}, variables, {kProbeLimit});
  Probe result;
  for (const std::string& line : split(finished.output, '\n')) {
    const std::vector<std::string> fields = split(line, '\t');
    if (fields.size() == 3) result.platforms.push_back({library, fields[0], fields[1], fields[2] != "0"});
  }
  result.problem = finished.cause == Finished::Cause::exit ? trim(finished.errors) : "listing it " + finished.ending();
  return result;
}

Driver driver_in_file(const fs::path& file) {
  if (!is_file(file))
    throw UsageError("the driver '{}' is not a file; give the path of an .icd file or a library", file.string());
  const std::string library = library_of(file);
  if (library.empty()) throw UsageError("'{}' names no library; its first line must be a driver's path", file.string());
  const auto [platforms, problem] = probe(library);
  if (platforms.empty()) {
    throw UsageError("'{}' offers no OpenCL platform{}{}; name another driver with --driver", library,
                     problem.empty() ? "" : ": ", problem);
  }
  const auto usable = std::ranges::find_if(platforms, &Driver::has_device);
  return usable != platforms.end() ? *usable : platforms.front();
}

struct Installed : Driver {
  std::string source;  // the .icd file, or else the library
  bool is_preferred;
};

// The .icd files or the library that a loader finds in this place.
std::vector<std::string> sources_in(const fs::path& place) {
  if (is_file(place)) return {place};
  std::vector<std::string> files;
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(place, ignored)) {
    if (file.extension() == ".icd" && access(file.c_str(), R_OK) == 0 && is_file(file)) files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

// Every platform that some loader would offer, here or with its variables unset.
std::vector<Installed> installed_drivers() {
  std::vector<Installed> drivers;
  const auto add = [&](const std::string& source, const std::string& library, bool is_preferred) {
    if (library.empty()) return;
    for (const Driver& found : probe(library).platforms) {
      const auto same = [&](const Driver& d) { return d.platform == found.platform && d.version == found.version; };
      if (std::ranges::none_of(drivers, same)) drivers.push_back({found, source, is_preferred});
    }
  };
  const auto add_all = [&](const fs::path& place, bool is_preferred) {
    for (const std::string& file : sources_in(place)) {
      try {
        add(file, library_of(file), is_preferred);
      } catch (const std::runtime_error& error) {
        print_message(fmt::format("warning: a driver is passed over: {}", error.what()));
      }
    }
  };
  add_all(variable("OCL_ICD_VENDORS"), true);
  for (const std::string& library : split(variable("OCL_ICD_FILENAMES"), ':')) add(library, library, false);
  for (const fs::path place : {variable("OPENCL_VENDOR_PATH"), {kSystemVendors}}) add_all(place, false);
  return drivers;
}

std::string names(const std::vector<Installed>& drivers) {
  std::string list;
  for (const Installed& driver : drivers) {
    list += fmt::format("{}'{}' ({})", list.empty() ? "" : ", ", driver.platform, driver.source);
  }
  return list.empty() ? "none" : list;
}

// The whole name is the best match, then a part of it, then a part of the version: only that says "PoCL".
int match_quality(const Driver& driver, const std::string& part) {
  if (contains_ignoring_case(driver.platform, part)) return driver.platform.size() == part.size() ? 3 : 2;
  return contains_ignoring_case(driver.version, part) ? 1 : 0;
}

Driver driver_by_name(const std::string& part, const std::vector<Installed>& installed) {
  int best = 1;
  for (const Driver& driver : installed) best = std::max(best, match_quality(driver, part));
  std::vector<Installed> matches = installed;
  std::erase_if(matches, [&](const Driver& driver) { return match_quality(driver, part) != best; });
  if (std::ranges::any_of(matches, &Installed::is_preferred))
    std::erase_if(matches, [](const Installed& driver) { return !driver.is_preferred; });
  if (matches.empty()) throw UsageError("no platform's name holds '{}'; installed: {}", part, names(installed));
  if (matches.size() > 1)
    throw UsageError("'{}' fits several platforms: {}; give more of the name, or one of those paths", part,
                     names(matches));
  return matches.front();
}

bool is_path(const std::string& choice) {
  return choice.find('/') != std::string::npos || choice.ends_with(".icd") || choice.find(".so") != std::string::npos;
}

}  // namespace

std::vector<Driver> find_drivers(const std::vector<std::string>& choices) {
  if (choices.empty()) return find_drivers({"refcl"});
  std::optional<std::vector<Installed>> installed;
  std::vector<Driver> drivers;
  for (const std::string& choice : choices) {
    if (choice.empty()) throw UsageError("--driver needs 'refcl', a path or part of a platform's name");
    if (choice == "refcl" || is_path(choice)) {
      drivers.push_back(driver_in_file(choice == "refcl" ? installed_file(kDriverFile) : choice));
    } else {
      if (!installed) installed = installed_drivers();
      drivers.push_back(driver_by_name(choice, *installed));
    }
    if (!drivers.back().has_device)
      throw UsageError("the platform '{}' offers no device; name another with --driver", drivers.back().platform);
  }
  return drivers;
}

// ocl-icd opens a library that OCL_ICD_VENDORS names, and no other. The Khronos and CUDA loaders open those in
// OCL_ICD_FILENAMES and then search OCL_ICD_VENDORS as a folder, which finds nothing. So no .icd file is needed, and
// nothing is left to go stale when the prefix moves. A loader that opens both is given the platform once, by
// runtime/object/loaders.hpp.
void select_driver(Variables& variables, const std::string& library) {
  variables.set("OCL_ICD_VENDORS", library);
  variables.set("OCL_ICD_FILENAMES", library);
  variables.unset("OCL_ICD_DEFAULT_PLATFORM");  // an index among the platforms that are now hidden
  // DPC++ hides the OpenCL platforms that are not Intel's, unless this is set. An empty list allows every device.
  variables.set("SYCL_DEVICE_ALLOWLIST", "");
  // Its own choice would be a GPU of another back end, such as Level Zero.
  variables.set("ONEAPI_DEVICE_SELECTOR", "opencl:*");
}

}  // namespace refcl::cli
