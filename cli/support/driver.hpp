// --driver D: finds a driver, and makes it the only one that a process sees.
#pragma once

#include <string>
#include <vector>

#include "cli/support/variables.hpp"

namespace refcl::cli {

constexpr const char* kDriverHelp =
    "'refcl' (the default), the path of an .icd file or a library,\nor part of an installed platform's name";

struct Driver {
  std::string library;   // as dlopen takes it
  std::string platform;  // CL_PLATFORM_NAME; a library may have several
  std::string version;   // CL_PLATFORM_VERSION
  bool has_device;
};

// Each choice is "refcl", the path of an .icd file or a library, or part of an installed platform's name. No choice
// means refcl. Throws UsageError unless each names exactly one platform, and that one has a device.
std::vector<Driver> find_drivers(const std::vector<std::string>& choices);

void select_driver(Variables& variables, const std::string& library);

}  // namespace refcl::cli
