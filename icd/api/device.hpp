// Choosing devices, as several entry points do.
#pragma once

#include "runtime/core/context/platform.hpp"

namespace refcl::api {

// At least one. Throws CL_INVALID_DEVICE_TYPE or CL_DEVICE_NOT_FOUND.
Devices devices_of_type(const Platform& platform, cl_device_type type);

// The devices of a list that is known to be there, each once.
Devices resolve_devices(cl_uint count, const cl_device_id* handles);

}  // namespace refcl::api
