// A driver of cl_khr_icd 2.0 and of a later OpenCL, with a platform and a device that can only be asked about.
// Its own dispatch table holds nothing but the tags, so it works only for a loader that knows that version.
#include <CL/cl_icd.h>

#include <cstdint>
#include <cstring>
#include <string_view>

namespace {

struct Handle {
  const cl_icd_dispatch* dispatch;
  void* dispatch_data;
};

const cl_icd_dispatch tags = [] {
  constexpr std::intptr_t kTag = 0x4F50454E434C3331;
  return cl_icd_dispatch{.clGetPlatformIDs = reinterpret_cast<cl_api_clGetPlatformIDs>(kTag),
                         .clUnloadCompiler = reinterpret_cast<cl_api_clUnloadCompiler>(kTag)};
}();
Handle platform = {&tags, nullptr};
Handle device = {&tags, nullptr};

cl_int list(Handle& handle, Handle** handles, cl_uint* count) {
  if (handles != nullptr) *handles = &handle;
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

cl_int list_platforms(cl_uint, Handle** platforms, cl_uint* count) { return list(platform, platforms, count); }

cl_int list_devices(Handle*, cl_device_type, cl_uint, Handle** devices, cl_uint* count) {
  return list(device, devices, count);
}

cl_int describe(Handle*, cl_uint name, size_t capacity, void* value, size_t* size) {
  const char* text = name == CL_PLATFORM_VERSION || name == CL_DEVICE_VERSION ? "OpenCL 3.2 newer"
                     : name == CL_PLATFORM_EXTENSIONS                         ? "cl_khr_icd cl_khr_icd_unloadable"
                                                                              : "newer";
  if (size != nullptr) *size = std::strlen(text) + 1;
  if (value != nullptr && capacity <= std::strlen(text)) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, text, std::strlen(text) + 1);
  return CL_SUCCESS;
}

void* find_function(Handle*, const char* function) {
  const std::string_view name = function;
  if (name == "clGetPlatformInfo" || name == "clGetDeviceInfo") return reinterpret_cast<void*>(describe);
  return name == "clGetDeviceIDs" ? reinterpret_cast<void*>(list_devices) : nullptr;
}

cl_int set_dispatch_data(Handle*, void* data) {
  platform.dispatch_data = device.dispatch_data = data;
  return CL_SUCCESS;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* function) {
  const std::string_view name = function;
  if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(list_platforms);
  if (name == "clIcdGetFunctionAddressForPlatformKHR") return reinterpret_cast<void*>(find_function);
  return name == "clIcdSetPlatformDispatchDataKHR" ? reinterpret_cast<void*>(set_dispatch_data) : nullptr;
}
