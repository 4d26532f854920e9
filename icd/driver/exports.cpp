// How the loader and applications find functions by name.
#include "icd/api/extensions/extension_function.hpp"
#include "icd/api/handles.hpp"

[[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* function) try {
  const refcl::sanitizers::DriverCode scope;
  return refcl::api::ExtensionFunction::find(function != nullptr ? function : "");
} catch (const std::bad_alloc&) {
  return nullptr;
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* function) {
  return refcl::api::create(__func__, nullptr, [&] {
    refcl::api::resolve_platform(platform);
    return clGetExtensionFunctionAddress(function);
  });
}
