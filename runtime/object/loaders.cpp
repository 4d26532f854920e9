#include "runtime/object/loaders.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

namespace refcl {
namespace {

constexpr std::size_t kFirstSlotAfter3_0 = offsetof(cl_icd_dispatch, clSetContextDestructorCallback) + sizeof(void*);

const void* module_of(const void* address) {
  Dl_info info = {};
  return address != nullptr && dladdr(address, &info) != 0 ? info.dli_fbase : nullptr;
}

// A loader exports the API, but not what drivers export for loaders. It is kept loaded, because once loaded anew it
// would rightly ask again.
bool keep_if_loader(const void* address) {
  Dl_info info = {};
  void* const library = dladdr(address, &info) != 0 ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  const auto exports = [&](const char* name) { return module_of(dlsym(library, name)) == info.dli_fbase; };
  const bool is_loader = library != nullptr && exports("clGetPlatformIDs") && !exports("clIcdGetPlatformIDsKHR");
  if (library != nullptr && !is_loader) dlclose(library);
  dlerror();  // or the application would find these failures there
  return is_loader;
}

}  // namespace

DispatchTable::DispatchTable(const cl_icd_dispatch& calls, SuggestLocalSize* suggest_local_size) : calls_(calls) {
  std::memcpy(reinterpret_cast<std::byte*>(this) + kFirstSlotAfter3_0, &suggest_local_size, sizeof suggest_local_size);
}

SuggestLocalSize* DispatchTable::suggest_local_size_in(const cl_icd_dispatch& calls) {
  SuggestLocalSize* function = nullptr;
  std::memcpy(&function, reinterpret_cast<const std::byte*>(&calls) + kFirstSlotAfter3_0, sizeof function);
  return function;
}

cl_int list_platforms_once(const void* caller, cl_api_clGetPlatformIDs list, cl_uint capacity,
                           cl_platform_id* platforms, cl_uint* count_ret) {
  static std::array<std::atomic<const void*>, 8> loaders;  // a process may have several, as with a Python wheel's
  static std::atomic<std::size_t> count = 0;
  const void* const module = module_of(caller);
  if (module != nullptr && std::ranges::any_of(loaders, [&](const auto& known) { return known == module; })) {
    if (count_ret != nullptr) *count_ret = 0;
    return CL_PLATFORM_NOT_FOUND_KHR;
  }
  const cl_int code = list(capacity, platforms, count_ret);
  if (code == CL_SUCCESS && platforms != nullptr && keep_if_loader(caller)) loaders[count++ % loaders.size()] = module;
  return code;
}

}  // namespace refcl
