// --index N: finds a device through the loader. It is for the programs that load a driver, never for the command.
#pragma once

#include <CL/cl.h>

#include <string_view>
#include <vector>

#include "support/exit_status.hpp"
#include "support/queries.hpp"

namespace refcl {

// Throws UsageError if there is none.
inline cl_device_id find_device(std::string_view platform_name, std::size_t index) {
  cl_uint count = 0;
  clGetPlatformIDs(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  clGetPlatformIDs(count, platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    if (text_from(clGetPlatformInfo, platform, CL_PLATFORM_NAME) != platform_name) continue;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) count = 0;
    std::vector<cl_device_id> devices(count);
    if (index < count && clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr) == CL_SUCCESS)
      return devices[index];
    throw UsageError("--index is {}, but {} has {} device{}, counted from 0", index, platform_name, count,
                     count == 1 ? "" : "s");
  }
  throw UsageError("the platform '{}' is no longer there; name another with --driver", platform_name);
}

}  // namespace refcl
