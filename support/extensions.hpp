// The extensions that refcl has. Profiles, queries, `--fail`, the recorder and `refcl profile` all read this table.
#pragma once

#include <CL/cl.h>

#include <span>
#include <string_view>
#include <vector>

namespace refcl {

// The device queries of cl_khr_kernel_clock and cl_ext_float_atomics, which older headers lack.
inline constexpr cl_uint kKernelClockCapabilities = 0x1076;
inline constexpr cl_uint kSingleAtomicCapabilities = 0x4231;
inline constexpr cl_uint kDoubleAtomicCapabilities = 0x4232;
inline constexpr cl_uint kHalfAtomicCapabilities = 0x4233;

inline constexpr std::string_view kUsmExtension = "cl_intel_unified_shared_memory";

// cl_ext_buffer_device_address, whose names older headers lack too.
inline constexpr std::string_view kBufferAddressExtension = "cl_ext_buffer_device_address";
inline constexpr cl_uint kMemDevicePrivateAddress = 0x5000;
inline constexpr cl_uint kMemDeviceAddress = 0x5001;
inline constexpr cl_uint kKernelExecInfoDevicePointers = 0x5002;

struct Extension {
  std::string_view name;  // and the macro that kernels see
  cl_version version;
  std::vector<std::string_view> needs = {};      // extensions and features without which a profile loses this one
  std::string_view feature = {};                 // its name in OpenCL C 3.0; a profile has both or neither
  std::vector<std::string_view> options = {};    // optional features: it needs one, and they need it
  std::vector<cl_uint> queries = {};             // of the platform or a device
  bool is_core = false;                          // OpenCL 3.0 has those queries without it
  std::vector<std::string_view> functions = {};  // defined in icd/api/extensions/
};

std::span<const Extension> extension_table();

// Null if refcl does not have it.
const Extension* find_extension(std::string_view name);

}  // namespace refcl
