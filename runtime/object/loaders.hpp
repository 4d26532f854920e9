// What a driver must do to suit every ICD loader. The recorder is a driver too.
#pragma once

#include <CL/cl_icd.h>

#include <cstddef>

namespace refcl {

using SuggestLocalSize = cl_int(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                                const size_t* global, size_t* local);

// Loaders call through a table without asking how long it is, so it has the slot that OpenCL 3.1 adds, even where the
// headers end at 3.0.
class DispatchTable {
 public:
  DispatchTable(const cl_icd_dispatch& calls, SuggestLocalSize* suggest_local_size);

  const cl_icd_dispatch& calls() const { return calls_; }

  // The table must be one of a 3.1 driver, or calls() of one of these.
  static SuggestLocalSize* suggest_local_size_in(const cl_icd_dispatch& calls);

 private:
  cl_icd_dispatch calls_;
  [[maybe_unused]] void* room_ = nullptr;
};

// clIcdGetPlatformIDsKHR, given its return address. ocl-icd asks a driver again for each variable or file that names
// it, and would show its platforms as often. So a loader that already has the list is told that there are none.
cl_int list_platforms_once(const void* caller, cl_api_clGetPlatformIDs list, cl_uint capacity,
                           cl_platform_id* platforms, cl_uint* count_ret);

}  // namespace refcl
