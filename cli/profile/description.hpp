// Makes a profile of a real device, within what refcl can do.
#pragma once

#include "cli/profile/device_report.hpp"

namespace refcl::cli {

// Writes it to standard output, with comments that name what is left out. Throws UsageError if the report lacks an
// answer that no default could stand for, or if the output fails.
void print_profile(const DeviceReport& report);

}  // namespace refcl::cli
