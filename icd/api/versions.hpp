// Refuses the calls and queries that a profile's version of OpenCL does not have, and none of its extensions.
#pragma once

#include <CL/cl.h>

#include <string_view>

#include "runtime/profile/profile.hpp"

namespace refcl::api {

// These go by the platform's version. They throw CL_INVALID_OPERATION and CL_INVALID_VALUE.
void require_function_in_version(std::string_view function);
void require_query_in_version(cl_uint query);

bool has_device_query(const Profile& profile, cl_device_info query);

// Until OpenCL 2.0, a read, a write or a copy of no bytes is CL_INVALID_VALUE.
void require_transfer_size(const Profile& profile, std::size_t size);

}  // namespace refcl::api
