#include "icd/api/versions.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <array>

#include "icd/api/reply.hpp"
#include "runtime/core/context/platform.hpp"
#include "support/error.hpp"
#include "support/extensions.hpp"

namespace refcl::api {
namespace {

// What OpenCL 2.0 to 3.0 have added. A device of version 2.x has it all, as one of 3.0 does.
// clang-format off
constexpr auto kLaterFunctions = std::to_array<std::string_view>({
    "clCloneKernel", "clCreateBufferWithProperties", "clCreateCommandQueueWithProperties",
    "clCreateImageWithProperties", "clCreatePipe", "clCreateProgramWithIL", "clCreateSamplerWithProperties",
    "clEnqueueSVMFree", "clEnqueueSVMMap", "clEnqueueSVMMemFill", "clEnqueueSVMMemcpy", "clEnqueueSVMMigrateMem",
    "clEnqueueSVMUnmap", "clGetDeviceAndHostTimer", "clGetHostTimer", "clGetKernelSubGroupInfo", "clGetPipeInfo",
    "clSVMAlloc", "clSVMFree", "clSetContextDestructorCallback", "clSetDefaultDeviceCommandQueue",
    "clSetKernelArgSVMPointer", "clSetKernelExecInfo", "clSetProgramReleaseCallback",
    "clSetProgramSpecializationConstant"});

constexpr auto kLaterQueries = std::to_array<cl_uint>({
    CL_MEM_PROPERTIES, CL_MEM_USES_SVM_POINTER, CL_PLATFORM_EXTENSIONS_WITH_VERSION, CL_PLATFORM_HOST_TIMER_RESOLUTION,
    CL_PLATFORM_NUMERIC_VERSION, CL_PROFILING_COMMAND_COMPLETE, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
    CL_PROGRAM_IL, CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT,
    CL_QUEUE_DEVICE_DEFAULT, CL_QUEUE_PROPERTIES_ARRAY, CL_QUEUE_SIZE, CL_SAMPLER_PROPERTIES});
// clang-format on

constexpr cl_device_info kFirstLaterDeviceQuery = CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS;

bool brings(const Extension& extension, cl_uint query) { return std::ranges::count(extension.queries, query) != 0; }

bool is_brought_by(std::span<const std::string> extensions, cl_uint query) {
  return std::ranges::any_of(extension_table(), [&](const Extension& extension) {
    return brings(extension, query) && std::ranges::count(extensions, extension.name) != 0;
  });
}

}  // namespace

void require_function_in_version(std::string_view function) {
  require(Platform::instance().version() >= 200 || std::ranges::count(kLaterFunctions, function) == 0,
          CL_INVALID_OPERATION, "the platform has OpenCL 1.2, and this call came later");
}

void require_query_in_version(cl_uint query) {
  const Platform& platform = Platform::instance();
  if (platform.version() >= 200 || std::ranges::count(kLaterQueries, query) == 0) return;
  if (!is_brought_by(platform.extensions(), query))
    fail(CL_INVALID_VALUE, "the platform has OpenCL 1.2, and {} came later", query_name(query));
}

bool has_device_query(const Profile& profile, cl_device_info query) {
  if (query < kFirstLaterDeviceQuery || is_brought_by(profile.extensions, query)) return true;
  const auto keeps_to_itself = [&](const Extension& extension) {
    return !extension.is_core && brings(extension, query);
  };
  return profile.version >= 200 && std::ranges::none_of(extension_table(), keeps_to_itself);
}

void require_transfer_size(const Profile& profile, std::size_t size) {
  require(size != 0 || profile.version >= 200, CL_INVALID_VALUE, "size is 0, which OpenCL 1.2 does not allow");
}

}  // namespace refcl::api
