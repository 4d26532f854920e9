// cl_khr_create_command_queue: OpenCL 2.0's way to make a queue, for devices of any version.
#include <CL/cl_ext.h>

#include "icd/api/extensions/extension_function.hpp"
#include "icd/api/handles.hpp"
#include "icd/api/queue.hpp"

using namespace refcl::api;

cl_command_queue clCreateCommandQueueWithPropertiesKHR(cl_context context, cl_device_id device,
                                                       const cl_queue_properties_khr* properties, cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&] {
    require_extension(resolve_device(device), "cl_khr_create_command_queue");
    return make_queue(context, device, properties);
  });
}
REFCL_EXTENSION_FUNCTION(clCreateCommandQueueWithPropertiesKHR);
