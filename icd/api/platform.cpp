// Entry points of the platform.
#include <CL/cl_ext.h>

#include "icd/api/handles.hpp"
#include "icd/api/version_replies.hpp"

using namespace refcl;
using namespace refcl::api;

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id* platforms, cl_uint* count_ret) {
  return call(__func__, [&] {
    require(platforms != nullptr || count_ret != nullptr, CL_INVALID_VALUE, "platforms and num_platforms are null");
    require(platforms == nullptr || capacity != 0, CL_INVALID_VALUE, "num_entries is 0");
    if (platforms != nullptr) platforms[0] = handle_of(Platform::instance());
    if (count_ret != nullptr) *count_ret = 1;
  });
}

[[gnu::visibility("default")]] cl_int clGetPlatformInfo(cl_platform_id handle, cl_platform_info name, size_t size,
                                                        void* value, size_t* size_ret) {
  return call(__func__, [&] {
    const Platform& platform = resolve_platform(handle);
    const Reply reply(name, size, value, size_ret);
    switch (name) {
      case CL_PLATFORM_PROFILE: return reply.with_text("FULL_PROFILE");
      case CL_PLATFORM_VERSION:
        return reply.with_text(version_text("OpenCL", platform.version(), platform.version_text()));
      case CL_PLATFORM_NUMERIC_VERSION: return reply.with<cl_version>(packed_version(platform.version()));
      case CL_PLATFORM_NAME: return reply.with_text(platform.name());
      case CL_PLATFORM_VENDOR: return reply.with_text(platform.vendor());
      case CL_PLATFORM_EXTENSIONS: return reply_with_names(reply, platform.extensions());
      case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return reply_with_versions(reply, platform.extensions());
      case CL_PLATFORM_HOST_TIMER_RESOLUTION: return reply.with<cl_ulong>(1);
      case CL_PLATFORM_ICD_SUFFIX_KHR: return reply.with_text("REFCL");
      default: unknown_query(name);
    }
  });
}

// Both are hints, and the compiler stays loaded.
cl_int clUnloadPlatformCompiler(cl_platform_id handle) {
  return call(__func__, [&] {
    require_pointer(handle, "platform", CL_INVALID_PLATFORM);
    resolve_platform(handle);
  });
}

cl_int clUnloadCompiler() {
  return call(__func__, [] {});
}
