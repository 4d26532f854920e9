// cl_khr_subgroups and cl_intel_subgroups: the query that OpenCL 2.1 took over.
#include <CL/cl_ext.h>

#include "icd/api/extensions/extension_function.hpp"

cl_int clGetKernelSubGroupInfoKHR(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name,
                                  size_t input_size, const void* input, size_t size, void* value, size_t* size_ret) {
  return clGetKernelSubGroupInfo(kernel, device, name, input_size, input, size, value, size_ret);
}
REFCL_EXTENSION_FUNCTION(clGetKernelSubGroupInfoKHR);
