// The recorder as the loader finds it: its platforms are those of the driver that it opens.
#include <dlfcn.h>

#include <cstdlib>
#include <string_view>

#include "oracle/record/proxies.hpp"
#include "oracle/record/variables.hpp"
#include "support/log.hpp"

namespace refcl::record {
namespace {

const cl_icd_dispatch& table() {
  static const cl_icd_dispatch filled = [] {
    cl_icd_dispatch calls = {};
    for (const auto add : {add_platform_calls, add_object_calls, add_queries, add_program_calls, add_launch_calls,
                           add_transfer_calls, add_event_calls}) {
      add(calls);
    }
    return calls;
  }();
  return filled;
}

cl_api_clGetPlatformIDs open_driver() {
  set_dispatch_table(&table());
  const char* name = std::getenv(kDriverVariable);
  if (name == nullptr) return nullptr;
  void* library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
  void* look_up = library != nullptr ? dlsym(library, "clGetExtensionFunctionAddress") : nullptr;
  if (look_up == nullptr) {
    print_message(fmt::format("error: the recorder cannot open the driver: {}", dlerror()));
    return nullptr;
  }
  return reinterpret_cast<cl_api_clGetPlatformIDs>(
      reinterpret_cast<cl_api_clGetExtensionFunctionAddress>(look_up)("clIcdGetPlatformIDsKHR"));
}

// Has the driver fill a list of platforms or devices, and puts the proxies in their place.
template <class Handle, class Fill>
cl_int list_proxies(cl_uint capacity, Handle* list, cl_uint* count_ret, Fill fill) {
  return guard([&] {
    cl_uint count = 0;
    const cl_int code = fill(list == nullptr && count_ret == nullptr ? nullptr : &count);
    if (count_ret != nullptr) *count_ret = count;
    for (cl_uint index = 0; code == CL_SUCCESS && list != nullptr && index < std::min(capacity, count); ++index)
      list[index] = own_handle(list[index]);
    return code;
  });
}

cl_int get_platforms(cl_uint capacity, cl_platform_id* platforms, cl_uint* count_ret) {
  static const cl_api_clGetPlatformIDs list = open_driver();
  return list_proxies(capacity, platforms, count_ret, [&](cl_uint* count) {
    return list != nullptr ? list(capacity, platforms, count) : CL_PLATFORM_NOT_FOUND_KHR;
  });
}

// The driver's own functions would be given proxies, so only those that stand for core ones are offered.
void* find_function(const char* function) {
  const std::string_view name = function != nullptr ? function : "";
  if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(get_platforms);
  if (name == "clGetPlatformInfo") return reinterpret_cast<void*>(table().clGetPlatformInfo);
  if (name == "clCreateProgramWithILKHR") return reinterpret_cast<void*>(table().clCreateProgramWithIL);
  if (name == "clGetKernelSubGroupInfoKHR") return reinterpret_cast<void*>(table().clGetKernelSubGroupInfoKHR);
  if (name == "clCreateCommandQueueWithPropertiesKHR")
    return reinterpret_cast<void*>(table().clCreateCommandQueueWithProperties);
  return nullptr;
}

template <class Result, class... Arguments>
Result refuse(Arguments... arguments) {
  if constexpr (std::is_pointer_v<Result>) {
    cl_int* const code = std::get<sizeof...(Arguments) - 1>(std::tie(arguments...));
    if (code != nullptr) *code = CL_INVALID_OPERATION;
    return nullptr;
  } else {
    return CL_INVALID_OPERATION;
  }
}

template <class... Slots>
void refuse_all(Slots&... slots) {
  ((slots = refuse), ...);
}

}  // namespace

void add_platform_calls(cl_icd_dispatch& t) {
  t.clGetPlatformIDs = get_platforms;
  t.clGetExtensionFunctionAddress = find_function;
  t.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id, const char* name) { return find_function(name); };
  t.clGetDeviceIDs = [](cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                        cl_uint* count_ret) {
    return list_proxies(capacity, devices, count_ret, [&](cl_uint* count) {
      cl_platform_id real = resolve(platform)->real;
      return driver(real).clGetDeviceIDs(real, type, capacity, devices, count);
    });
  };
  t.clCreateSubDevices = [](cl_device_id device, const cl_device_partition_property* how, cl_uint capacity,
                            cl_device_id* devices, cl_uint* count_ret) {
    return list_proxies(capacity, devices, count_ret, [&](cl_uint* count) {
      cl_device_id real = resolve(device)->real;
      cl_uint unwanted = 0;
      return driver(real).clCreateSubDevices(real, how, capacity, devices, count != nullptr ? count : &unwanted);
    });
  };
  t.clUnloadCompiler = [] { return CL_SUCCESS; };

  // The extensions of these are hidden, but the loader exports them regardless.
  refuse_all(t.clCreateFromGLBuffer, t.clCreateFromGLTexture, t.clCreateFromGLTexture2D, t.clCreateFromGLTexture3D,
             t.clCreateFromGLRenderbuffer, t.clGetGLObjectInfo, t.clGetGLTextureInfo, t.clEnqueueAcquireGLObjects,
             t.clEnqueueReleaseGLObjects, t.clGetGLContextInfoKHR, t.clCreateEventFromGLsyncKHR,
             t.clCreateFromEGLImageKHR, t.clEnqueueAcquireEGLObjectsKHR, t.clEnqueueReleaseEGLObjectsKHR,
             t.clCreateEventFromEGLSyncKHR, t.clCreateSubDevicesEXT);
}

}  // namespace refcl::record

[[gnu::visibility("default")]] cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id* platforms,
                                                             cl_uint* count_ret) {
  return refcl::record::get_platforms(capacity, platforms, count_ret);
}

[[gnu::visibility("default")]] cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size,
                                                        void* value, size_t* size_ret) {
  return refcl::record::table().clGetPlatformInfo(platform, name, size, value, size_ret);
}

[[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* function) {
  return refcl::record::find_function(function);
}
