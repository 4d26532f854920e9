// What the entry points that make a command-queue share.
#pragma once

#include <CL/cl.h>

namespace refcl::api {

// Throws the errors of clCreateCommandQueueWithProperties.
cl_command_queue make_queue(cl_context context, cl_device_id device, const cl_queue_properties* list);

}  // namespace refcl::api
