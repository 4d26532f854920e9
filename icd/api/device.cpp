// Entry points of devices, apart from their query.
#include "icd/api/device.hpp"

#include "icd/api/handles.hpp"
#include "support/clock.hpp"

using namespace refcl;
using namespace refcl::api;

Devices api::devices_of_type(const Platform& platform, cl_device_type type) {
  constexpr cl_device_type kKnown = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                    CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  // Programs that keep CL_DEVICE_TYPE_ALL in an int pass it with all 64 bits set.
  const bool all = type == CL_DEVICE_TYPE_ALL || type == ~cl_device_type{0};
  require(all || (type != 0 && (type & ~kKnown) == 0), CL_INVALID_DEVICE_TYPE, "{:#x} is no device type", type);
  Devices devices;
  for (Device* device : platform.devices()) {
    const cl_device_type matches = device->profile().type | (device->index() == 0 ? CL_DEVICE_TYPE_DEFAULT : 0);
    if ((type & matches) != 0) devices.push_back(device);
  }
  require(!devices.empty(), CL_DEVICE_NOT_FOUND, "no device has the type {:#x}; REFCL_DEVICE chooses the device", type);
  return devices;
}

Devices api::resolve_devices(cl_uint count, const cl_device_id* handles) {
  Devices devices;
  for (cl_device_id handle : std::span(handles, count)) {
    Device* device = &resolve_device(handle);
    if (std::ranges::count(devices, device) == 0) devices.push_back(device);
  }
  return devices;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* handles,
                      cl_uint* count_ret) {
  return call(__func__, [&] {
    const Platform& resolved = resolve_platform(platform);
    require(handles != nullptr || count_ret != nullptr, CL_INVALID_VALUE, "devices and num_devices are null");
    require(handles == nullptr || capacity != 0, CL_INVALID_VALUE, "num_entries is 0");
    if (count_ret != nullptr) *count_ret = 0;  // many programs read it after CL_DEVICE_NOT_FOUND
    const std::vector<cl_device_id> found = handles_of(devices_of_type(resolved, type));
    if (handles != nullptr) std::copy_n(found.begin(), std::min<size_t>(capacity, found.size()), handles);
    if (count_ret != nullptr) *count_ret = static_cast<cl_uint>(found.size());
  });
}

// Root devices are not counted.
cl_int clRetainDevice(cl_device_id device) {
  return call(__func__, [&] { resolve_device(device); });
}

cl_int clReleaseDevice(cl_device_id device) {
  return call(__func__, [&] { resolve_device(device); });
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong* device_time, cl_ulong* host_time) {
  return call(__func__, [&] {
    resolve_device(device);
    require_pointer(device_time, "device_timestamp");
    require_pointer(host_time, "host_timestamp");
    *device_time = *host_time = now_nanoseconds();
  });
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong* host_time) {
  return call(__func__, [&] {
    resolve_device(device);
    require_pointer(host_time, "host_timestamp");
    *host_time = now_nanoseconds();
  });
}
