// The recorder as the loader of the driver that it stands in front of, under either version of cl_khr_icd.
#pragma once

#include <CL/cl_ext.h>
#include <CL/cl_icd.h>

#include "runtime/object/loaders.hpp"

namespace refcl::record {

// As clIcdGetPlatformIDsKHR. The first call opens the driver.
cl_int list_real_platforms(cl_uint capacity, cl_platform_id* platforms, cl_uint* count_ret);

// The entry points of the driver that made a handle.
const cl_icd_dispatch& driver(const void* real);

// One of an extension, or one that came after the recorder's headers. Throws CL_INVALID_OPERATION if there is none.
void* extension_function(cl_device_id real, const char* name);
void* extension_function(cl_context real, const char* name);
SuggestLocalSize* suggest_local_size_of(cl_device_id real);

}  // namespace refcl::record

// The driver's function of that name, with its type.
#define REFCL_DRIVER_FUNCTION(real, name) \
  reinterpret_cast<decltype(&(name))>(refcl::record::extension_function(real, #name))
