// How the loader and applications find functions by name.
#include <CL/cl_ext.h>

#include <string_view>

#include "icd/api/handles.hpp"

[[gnu::visibility("default")]] cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id* platforms,
                                                             cl_uint* count_ret) {
  return clGetPlatformIDs(capacity, platforms, count_ret);
}

[[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* function) {
  const std::string_view name = function != nullptr ? function : "";
  if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(clIcdGetPlatformIDsKHR);
  if (name == "clCreateCommandQueueWithPropertiesKHR")
    return reinterpret_cast<void*>(clCreateCommandQueueWithProperties);
  return nullptr;
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* function) {
  return refcl::api::create(__func__, nullptr, [&] {
    refcl::api::resolve_platform(platform);
    return clGetExtensionFunctionAddress(function);
  });
}
