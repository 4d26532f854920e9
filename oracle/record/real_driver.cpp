#include "oracle/record/real_driver.hpp"

#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <vector>

#include "entry_points.hpp"
#include "oracle/record/variables.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/queries.hpp"
#include "support/sanitizers.hpp"

namespace refcl::record {
namespace {

// Under cl_khr_icd 2.0, a handle's own table may hold nothing but this tag, CL_ICD2_TAG_KHR. The loader makes the real
// table, and the driver passes its address on to each handle.
constexpr std::intptr_t kVersion2Tag = 0x4F50454E434C3331;

struct Handle {
  const cl_icd_dispatch* dispatch;
  const DispatchTable* dispatch_data;
};

bool is_of_version_2(const void* real) {
  return reinterpret_cast<std::intptr_t>(static_cast<const Handle*>(real)->dispatch->clGetPlatformIDs) == kVersion2Tag;
}

// Returns false if the driver lacks what that needs.
bool give_table(cl_platform_id platform, cl_api_clGetExtensionFunctionAddress look_up) {
  const auto find =
      reinterpret_cast<void* (*)(cl_platform_id, const char*)>(look_up("clIcdGetFunctionAddressForPlatformKHR"));
  const auto set = reinterpret_cast<cl_int (*)(cl_platform_id, void*)>(look_up("clIcdSetPlatformDispatchDataKHR"));
  if (find == nullptr || set == nullptr) return false;
  cl_icd_dispatch calls = {};
  // A driver may keep its own table for older loaders, and tools that wrap a driver put their functions there.
  const cl_icd_dispatch& own = *reinterpret_cast<const Handle*>(platform)->dispatch;
  const auto choose = [&](auto entry, const char* name) {
    const bool is_function = entry != nullptr && reinterpret_cast<std::intptr_t>(entry) != kVersion2Tag;
    return is_function ? entry : reinterpret_cast<decltype(entry)>(find(platform, name));
  };
#define FILL(name) calls.name = choose(own.name, #name);
  REFCL_FOR_EACH_ENTRY_POINT(FILL)
  FILL(clGetKernelSubGroupInfoKHR)
  FILL(clRetainDeviceEXT)
  FILL(clReleaseDeviceEXT)
#undef FILL
  auto* const suggest = reinterpret_cast<SuggestLocalSize*>(find(platform, "clGetKernelSuggestedLocalWorkSize"));
  return set(platform, std::make_unique<DispatchTable>(calls, suggest).release()) == CL_SUCCESS;
}

cl_api_clGetPlatformIDs open_driver() {
  const char* name = std::getenv(kDriverVariable);
  if (name == nullptr) return nullptr;
  void* library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
  const auto look_up = reinterpret_cast<cl_api_clGetExtensionFunctionAddress>(
      library != nullptr ? dlsym(library, "clGetExtensionFunctionAddress") : nullptr);
  if (look_up == nullptr) {
    print_message(fmt::format("error: the recorder cannot open the driver: {}", dlerror()));
    return nullptr;
  }
  sanitizers::allow_exceptions();
  const auto list = reinterpret_cast<cl_api_clGetPlatformIDs>(look_up("clIcdGetPlatformIDsKHR"));
  cl_uint count = 0;
  if (list == nullptr || list(0, nullptr, &count) != CL_SUCCESS || count == 0) return nullptr;
  std::vector<cl_platform_id> platforms(count);
  if (list(count, platforms.data(), nullptr) != CL_SUCCESS) return nullptr;
  for (cl_platform_id platform : platforms) {
    if (!is_of_version_2(platform) || give_table(platform, look_up)) continue;
    print_message("error: the recorder cannot use the driver: it claims cl_khr_icd 2.0, but lacks its functions");
    return nullptr;
  }
  return list;
}

cl_platform_id platform_of(cl_device_id real) {
  return value_from<cl_platform_id>(driver(real).clGetDeviceInfo, real, CL_DEVICE_PLATFORM);
}

}  // namespace

cl_int list_real_platforms(cl_uint capacity, cl_platform_id* platforms, cl_uint* count_ret) {
  static const cl_api_clGetPlatformIDs list = open_driver();
  return list != nullptr ? list(capacity, platforms, count_ret) : CL_PLATFORM_NOT_FOUND_KHR;
}

const cl_icd_dispatch& driver(const void* real) {
  const auto* handle = static_cast<const Handle*>(real);
  return is_of_version_2(real) ? handle->dispatch_data->calls() : *handle->dispatch;
}

void* extension_function(cl_device_id real, const char* name) {
  void* function = driver(real).clGetExtensionFunctionAddressForPlatform(platform_of(real), name);
  require(function != nullptr, CL_INVALID_OPERATION, "the driver has no {}", name);
  return function;
}

void* extension_function(cl_context real, const char* name) {
  return extension_function(list_from<cl_device_id>(driver(real).clGetContextInfo, real, CL_CONTEXT_DEVICES).at(0),
                            name);
}

// An older driver's table ends before that slot.
SuggestLocalSize* suggest_local_size_of(cl_device_id real) {
  const auto version =
      value_from<cl_version>(driver(real).clGetPlatformInfo, platform_of(real), CL_PLATFORM_NUMERIC_VERSION);
  SuggestLocalSize* function =
      version >= CL_MAKE_VERSION(3, 1, 0) ? DispatchTable::suggest_local_size_in(driver(real)) : nullptr;
  require(function != nullptr, CL_INVALID_OPERATION, "the driver does not have OpenCL 3.1");
  return function;
}

}  // namespace refcl::record
