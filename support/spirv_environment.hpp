// What a SPIR-V module may declare on a device. The reader and the device's queries both read these tables.
#pragma once

#include <CL/cl.h>

#include <functional>
#include <string_view>
#include <vector>

namespace refcl {

// The device queries of cl_khr_spirv_queries, which older headers lack.
inline constexpr cl_uint kSpirvInstructionSets = 0x12B9;
inline constexpr cl_uint kSpirvExtensions = 0x12BA;
inline constexpr cl_uint kSpirvCapabilities = 0x12BB;

// refcl reads SPIR-V from 1.0 to this.
inline constexpr unsigned kHighestSpirvMinorVersion = 4;

// Each name is a whole string literal, so it ends with a null character and lasts as long as the process.
struct SpirvEnvironment {
  std::vector<const char*> instruction_sets;
  std::vector<const char*> extensions;
  std::vector<cl_uint> capabilities;
};

enum class SpirvSupport {
  whole,    // what a device reports
  partial,  // also what refcl has only as far as compilers use it
};

// `has` tells whether the device has an OpenCL extension or a feature of OpenCL C.
SpirvEnvironment spirv_environment(const std::function<bool(std::string_view)>& has, SpirvSupport support);

}  // namespace refcl
