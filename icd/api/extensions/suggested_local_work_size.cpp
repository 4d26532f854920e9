// cl_khr_suggested_local_work_size: the local size that a launch gets if it gives none.
#include "icd/api/extensions/suggested_local_work_size.hpp"

#include <CL/cl_ext.h>

#include <algorithm>

#include "icd/api/extensions/extension_function.hpp"
#include "icd/api/handles.hpp"
#include "runtime/core/commands/kernel_command.hpp"
#include "runtime/core/graph/queue.hpp"

using namespace refcl;
using namespace refcl::api;

namespace {

void suggest(const Queue& queue, cl_kernel handle, const NdRange& range, size_t* local_ret) {
  const Device& device = queue.device();
  const Ref<Kernel> kernel = resolve_in<Kernel>(queue.context(), handle);
  require(local_ret != nullptr, CL_INVALID_VALUE, "suggested_local_work_size is null");

  const KernelCommand launch(*kernel, device, range);  // the query has the errors of a launch
  require(launch.code() != nullptr, CL_INVALID_GLOBAL_WORK_SIZE, "the global size is null or has a 0");
  // The launch itself may regroup work-items that cannot tell, to a size that the application could not give.
  const abi::Launch plan = plan_launch(range, launch.info(), device.profile(), {kernel->fix_draw_for_local_size()});
  std::copy_n(plan.local_size.begin(), range.dimensions, local_ret);
}

}  // namespace

cl_int refcl::api::suggest_local_work_size(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                           const size_t* offset, const size_t* global, size_t* local) {
  return call("clGetKernelSuggestedLocalWorkSize", [&] {
    require(Platform::instance().version() >= 310, CL_INVALID_OPERATION,
            "this call came with OpenCL 3.1, which the platform lacks");
    suggest(*resolve<Queue>(queue), kernel, {dimensions, offset, global, nullptr}, local);
  });
}

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue handle, cl_kernel kernel, cl_uint dimensions,
                                            const size_t* offset, const size_t* global, size_t* local_ret) {
  return call(__func__, [&] {
    const Ref<Queue> queue = resolve<Queue>(handle);
    require_extension(queue->device(), "cl_khr_suggested_local_work_size");
    suggest(*queue, kernel, {dimensions, offset, global, nullptr}, local_ret);
  });
}
REFCL_EXTENSION_FUNCTION(clGetKernelSuggestedLocalWorkSizeKHR);
