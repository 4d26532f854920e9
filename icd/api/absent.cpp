// Entry points of the optional features that no device has. Each gives the error that appendix H prescribes.
#include "icd/api/handles.hpp"
#include "runtime/core/memory/memory.hpp"
#include "runtime/core/program/program.hpp"

using namespace refcl;
using namespace refcl::api;

cl_int clCreateSubDevices(cl_device_id device, const cl_device_partition_property*, cl_uint, cl_device_id*, cl_uint*) {
  return call(__func__, [&] {
    resolve_device(device);
    fail(CL_INVALID_VALUE, "the device cannot be partitioned");
  });
}

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device, cl_command_queue) {
  return call(__func__, [&] {
    resolve_device_in(*resolve<Context>(context), device);
    fail(CL_INVALID_OPERATION, "the device has no on-device queues");
  });
}

cl_mem clCreatePipe(cl_context context, cl_mem_flags, cl_uint, cl_uint, const cl_pipe_properties*,
                    cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&]() -> cl_mem {
    resolve<Context>(context);
    fail(CL_INVALID_OPERATION, "no device has pipes");
  });
}

cl_int clGetPipeInfo(cl_mem pipe, cl_pipe_info, size_t, void*, size_t*) {
  return call(__func__, [&] {
    resolve<Memory>(pipe);
    fail(CL_INVALID_MEM_OBJECT, "the memory object is no pipe");
  });
}

cl_program clCreateProgramWithBuiltInKernels(cl_context handle, cl_uint count, const cl_device_id* devices, const char*,
                                             cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&]() -> cl_program {
    const Ref<Context> context = resolve<Context>(handle);
    require_nonempty_list(count, devices, "device_list");
    for (cl_device_id device : std::span(devices, count)) resolve_device_in(*context, device);
    fail(CL_INVALID_VALUE, "no device has built-in kernels");
  });
}

cl_int clSetProgramReleaseCallback(cl_program program, void (*)(cl_program, void*), void*) {
  return call(__func__, [&] {
    resolve<Program>(program);
    fail(CL_INVALID_OPERATION, "no device has destructors for program-scope variables");
  });
}
