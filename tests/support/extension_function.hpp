// The functions of extensions, which no loader exports.
#pragma once

#include <CL/cl_ext.h>

namespace refcl::test {

// cl_ext_buffer_device_address, which older headers lack.
inline constexpr cl_mem_properties kWithAddress[] = {0x5000, CL_TRUE, 0};
inline constexpr cl_mem_info kAddressQuery = 0x5001;
inline constexpr cl_kernel_exec_info kDevicePointers = 0x5002;
using SetDevicePointer = cl_int(cl_kernel, cl_uint, cl_ulong);

template <class Function>
Function* extension_function(const char* name) {
  cl_platform_id platform = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  return reinterpret_cast<Function*>(clGetExtensionFunctionAddressForPlatform(platform, name));
}

}  // namespace refcl::test

#define EXTENSION(name) refcl::test::extension_function<decltype(name)>(#name)
