// cl_khr_icd: how a loader finds the platform.
#include <CL/cl_ext.h>

#include "icd/api/extensions/extension_function.hpp"
#include "runtime/object/loaders.hpp"

[[gnu::visibility("default")]] cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id* platforms,
                                                             cl_uint* count_ret) {
  return refcl::list_platforms_once(__builtin_return_address(0), clGetPlatformIDs, capacity, platforms, count_ret);
}
REFCL_EXTENSION_FUNCTION(clIcdGetPlatformIDsKHR);
