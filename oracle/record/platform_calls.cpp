// The recorder as the loader finds it: its platforms are those of the driver that it opens.
#include <string_view>

#include "oracle/record/proxies.hpp"

namespace refcl::record {
namespace {

cl_int suggest_local_size(cl_command_queue handle, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                          const size_t* global, size_t* local) {
  return guard([&] {
    const Ref<Queue> queue = resolve(handle);
    return suggest_local_size_of(queue->device->real)(queue->real, unwrap(kernel), dimensions, offset, global, local);
  });
}

cl_int suggest_local_size_khr(cl_command_queue handle, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global, size_t* local) {
  return guard([&] {
    const Ref<Queue> queue = resolve(handle);
    const auto suggest = reinterpret_cast<SuggestLocalSize*>(
        extension_function(queue->device->real, "clGetKernelSuggestedLocalWorkSizeKHR"));
    return suggest(queue->real, unwrap(kernel), dimensions, offset, global, local);
  });
}

cl_command_queue create_queue_khr(cl_context context_handle, cl_device_id device_handle,
                                  const cl_queue_properties* properties, cl_int* code_ret) {
  return guard(code_ret, [&](cl_int* code) {
    const Ref<Context> context = resolve(context_handle);
    const Ref<Device> device = resolve(device_handle);
    const auto create = reinterpret_cast<decltype(&create_queue_khr)>(
        extension_function(device->real, "clCreateCommandQueueWithPropertiesKHR"));
    return wrap(create(context->real, device->real, properties, code), context, device);
  });
}

const cl_icd_dispatch& table() {
  static const DispatchTable filled = [] {
    cl_icd_dispatch calls = {};
    for (const auto add : {add_platform_calls, add_object_calls, add_queries, add_program_calls, add_launch_calls,
                           add_transfer_calls, add_event_calls}) {
      add(calls);
    }
    return DispatchTable(calls, suggest_local_size);
  }();
  return filled.calls();
}

[[gnu::constructor]] void on_load() {
  set_dispatch_table(&table());
  sanitizers::allow_exceptions();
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
  return list_proxies(capacity, platforms, count_ret,
                      [&](cl_uint* count) { return list_real_platforms(capacity, platforms, count); });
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

// The driver's own functions would be given proxies, so only those that the recorder has too are offered.
void* find_function(std::string_view name) {
  if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(clIcdGetPlatformIDsKHR);
  if (name == "clGetPlatformInfo") return reinterpret_cast<void*>(table().clGetPlatformInfo);
  if (name == "clCreateProgramWithILKHR") return reinterpret_cast<void*>(table().clCreateProgramWithIL);
  if (name == "clGetKernelSubGroupInfoKHR") return reinterpret_cast<void*>(table().clGetKernelSubGroupInfoKHR);
  if (name == "clCreateCommandQueueWithPropertiesKHR") return reinterpret_cast<void*>(create_queue_khr);
  if (name == "clGetKernelSuggestedLocalWorkSizeKHR") return reinterpret_cast<void*>(suggest_local_size_khr);
  if (name == "clSetKernelArgDevicePointerEXT") return reinterpret_cast<void*>(set_buffer_address_argument);
  return find_usm_function(name);
}

void add_platform_calls(cl_icd_dispatch& t) {
  t.clGetPlatformIDs = get_platforms;
  t.clGetExtensionFunctionAddress = clGetExtensionFunctionAddress;
  t.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id handle, const char* name) -> void* {
    // DPC++ takes a function's address to mean that the driver has USM.
    const Ref<Platform> platform = find<Platform>(handle);
    const bool driver_lacks_it =
        platform && name != nullptr && find_usm_function(name) != nullptr &&
        driver(platform->real).clGetExtensionFunctionAddressForPlatform(platform->real, name) == nullptr;
    return driver_lacks_it ? nullptr : clGetExtensionFunctionAddress(name);
  };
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
  return refcl::list_platforms_once(__builtin_return_address(0), refcl::record::get_platforms, capacity, platforms,
                                    count_ret);
}

[[gnu::visibility("default")]] cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size,
                                                        void* value, size_t* size_ret) {
  return refcl::record::table().clGetPlatformInfo(platform, name, size, value, size_ret);
}

[[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* function) {
  return refcl::record::find_function(function != nullptr ? function : "");
}
