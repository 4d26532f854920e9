// The cl_khr_icd dispatch table, through which the loader reaches every entry point.
#include <CL/cl_icd.h>

#include <tuple>

#include "icd/api/call.hpp"
#include "icd/api/extensions/suggested_local_work_size.hpp"
#include "runtime/object/loaders.hpp"
#include "runtime/object/object.hpp"
#include "support/sanitizers.hpp"

namespace refcl::api {
namespace {

// The entry point of an extension that the platform does not list. The loader exports some of these regardless.
template <const char* (*kName)(), cl_int kCode, class Result, class... Arguments>
Result unsupported(Arguments... arguments) {
  const auto refuse = []() -> Result { fail(kCode, "the platform does not have this extension or version"); };
  if constexpr (std::is_pointer_v<Result>) {
    return create(kName(), std::get<sizeof...(Arguments) - 1>(std::tie(arguments...)), refuse);
  } else {
    return call(kName(), refuse);
  }
}

// Direct3D's slots have no types outside Windows, and no loader calls them there.
cl_int refuse_with_code() { return CL_INVALID_OPERATION; }
void* refuse_with_null() { return nullptr; }

#define ENTRY(name) .name = name  // NOLINT(bugprone-macro-parentheses)
#define UNSUPPORTED(name, code) .name = unsupported<+[] { return #name; }, code>

// In the table's own order, so that the compiler refuses a slot that is left out.
#pragma clang diagnostic error "-Wmissing-designated-field-initializers"
const cl_icd_dispatch kTable = {
    ENTRY(clGetPlatformIDs),
    ENTRY(clGetPlatformInfo),
    ENTRY(clGetDeviceIDs),
    ENTRY(clGetDeviceInfo),
    ENTRY(clCreateContext),
    ENTRY(clCreateContextFromType),
    ENTRY(clRetainContext),
    ENTRY(clReleaseContext),
    ENTRY(clGetContextInfo),
    ENTRY(clCreateCommandQueue),
    ENTRY(clRetainCommandQueue),
    ENTRY(clReleaseCommandQueue),
    ENTRY(clGetCommandQueueInfo),
    ENTRY(clSetCommandQueueProperty),
    ENTRY(clCreateBuffer),
    ENTRY(clCreateImage2D),
    ENTRY(clCreateImage3D),
    ENTRY(clRetainMemObject),
    ENTRY(clReleaseMemObject),
    ENTRY(clGetSupportedImageFormats),
    ENTRY(clGetMemObjectInfo),
    ENTRY(clGetImageInfo),
    ENTRY(clCreateSampler),
    ENTRY(clRetainSampler),
    ENTRY(clReleaseSampler),
    ENTRY(clGetSamplerInfo),
    ENTRY(clCreateProgramWithSource),
    ENTRY(clCreateProgramWithBinary),
    ENTRY(clRetainProgram),
    ENTRY(clReleaseProgram),
    ENTRY(clBuildProgram),
    ENTRY(clUnloadCompiler),
    ENTRY(clGetProgramInfo),
    ENTRY(clGetProgramBuildInfo),
    ENTRY(clCreateKernel),
    ENTRY(clCreateKernelsInProgram),
    ENTRY(clRetainKernel),
    ENTRY(clReleaseKernel),
    ENTRY(clSetKernelArg),
    ENTRY(clGetKernelInfo),
    ENTRY(clGetKernelWorkGroupInfo),
    ENTRY(clWaitForEvents),
    ENTRY(clGetEventInfo),
    ENTRY(clRetainEvent),
    ENTRY(clReleaseEvent),
    ENTRY(clGetEventProfilingInfo),
    ENTRY(clFlush),
    ENTRY(clFinish),
    ENTRY(clEnqueueReadBuffer),
    ENTRY(clEnqueueWriteBuffer),
    ENTRY(clEnqueueCopyBuffer),
    ENTRY(clEnqueueReadImage),
    ENTRY(clEnqueueWriteImage),
    ENTRY(clEnqueueCopyImage),
    ENTRY(clEnqueueCopyImageToBuffer),
    ENTRY(clEnqueueCopyBufferToImage),
    ENTRY(clEnqueueMapBuffer),
    ENTRY(clEnqueueMapImage),
    ENTRY(clEnqueueUnmapMemObject),
    ENTRY(clEnqueueNDRangeKernel),
    ENTRY(clEnqueueTask),
    ENTRY(clEnqueueNativeKernel),
    ENTRY(clEnqueueMarker),
    ENTRY(clEnqueueWaitForEvents),
    ENTRY(clEnqueueBarrier),
    ENTRY(clGetExtensionFunctionAddress),
    UNSUPPORTED(clCreateFromGLBuffer, CL_INVALID_CONTEXT),
    UNSUPPORTED(clCreateFromGLTexture2D, CL_INVALID_CONTEXT),
    UNSUPPORTED(clCreateFromGLTexture3D, CL_INVALID_CONTEXT),
    UNSUPPORTED(clCreateFromGLRenderbuffer, CL_INVALID_CONTEXT),
    UNSUPPORTED(clGetGLObjectInfo, CL_INVALID_GL_OBJECT),
    UNSUPPORTED(clGetGLTextureInfo, CL_INVALID_GL_OBJECT),
    UNSUPPORTED(clEnqueueAcquireGLObjects, CL_INVALID_CONTEXT),
    UNSUPPORTED(clEnqueueReleaseGLObjects, CL_INVALID_CONTEXT),
    UNSUPPORTED(clGetGLContextInfoKHR, CL_INVALID_OPERATION),
    .clGetDeviceIDsFromD3D10KHR = reinterpret_cast<void*>(refuse_with_code),
    .clCreateFromD3D10BufferKHR = reinterpret_cast<void*>(refuse_with_null),
    .clCreateFromD3D10Texture2DKHR = reinterpret_cast<void*>(refuse_with_null),
    .clCreateFromD3D10Texture3DKHR = reinterpret_cast<void*>(refuse_with_null),
    .clEnqueueAcquireD3D10ObjectsKHR = reinterpret_cast<void*>(refuse_with_code),
    .clEnqueueReleaseD3D10ObjectsKHR = reinterpret_cast<void*>(refuse_with_code),
    ENTRY(clSetEventCallback),
    ENTRY(clCreateSubBuffer),
    ENTRY(clSetMemObjectDestructorCallback),
    ENTRY(clCreateUserEvent),
    ENTRY(clSetUserEventStatus),
    ENTRY(clEnqueueReadBufferRect),
    ENTRY(clEnqueueWriteBufferRect),
    ENTRY(clEnqueueCopyBufferRect),
    UNSUPPORTED(clCreateSubDevicesEXT, CL_INVALID_VALUE),
    .clRetainDeviceEXT = clRetainDevice,
    .clReleaseDeviceEXT = clReleaseDevice,
    UNSUPPORTED(clCreateEventFromGLsyncKHR, CL_INVALID_CONTEXT),
    ENTRY(clCreateSubDevices),
    ENTRY(clRetainDevice),
    ENTRY(clReleaseDevice),
    ENTRY(clCreateImage),
    ENTRY(clCreateProgramWithBuiltInKernels),
    ENTRY(clCompileProgram),
    ENTRY(clLinkProgram),
    ENTRY(clUnloadPlatformCompiler),
    ENTRY(clGetKernelArgInfo),
    ENTRY(clEnqueueFillBuffer),
    ENTRY(clEnqueueFillImage),
    ENTRY(clEnqueueMigrateMemObjects),
    ENTRY(clEnqueueMarkerWithWaitList),
    ENTRY(clEnqueueBarrierWithWaitList),
    ENTRY(clGetExtensionFunctionAddressForPlatform),
    UNSUPPORTED(clCreateFromGLTexture, CL_INVALID_CONTEXT),
    .clGetDeviceIDsFromD3D11KHR = reinterpret_cast<void*>(refuse_with_code),
    .clCreateFromD3D11BufferKHR = reinterpret_cast<void*>(refuse_with_null),
    .clCreateFromD3D11Texture2DKHR = reinterpret_cast<void*>(refuse_with_null),
    .clCreateFromD3D11Texture3DKHR = reinterpret_cast<void*>(refuse_with_null),
    .clCreateFromDX9MediaSurfaceKHR = reinterpret_cast<void*>(refuse_with_null),
    .clEnqueueAcquireD3D11ObjectsKHR = reinterpret_cast<void*>(refuse_with_code),
    .clEnqueueReleaseD3D11ObjectsKHR = reinterpret_cast<void*>(refuse_with_code),
    .clGetDeviceIDsFromDX9MediaAdapterKHR = reinterpret_cast<void*>(refuse_with_code),
    .clEnqueueAcquireDX9MediaSurfacesKHR = reinterpret_cast<void*>(refuse_with_code),
    .clEnqueueReleaseDX9MediaSurfacesKHR = reinterpret_cast<void*>(refuse_with_code),
    UNSUPPORTED(clCreateFromEGLImageKHR, CL_INVALID_OPERATION),
    UNSUPPORTED(clEnqueueAcquireEGLObjectsKHR, CL_INVALID_OPERATION),
    UNSUPPORTED(clEnqueueReleaseEGLObjectsKHR, CL_INVALID_OPERATION),
    UNSUPPORTED(clCreateEventFromEGLSyncKHR, CL_INVALID_OPERATION),
    ENTRY(clCreateCommandQueueWithProperties),
    ENTRY(clCreatePipe),
    ENTRY(clGetPipeInfo),
    ENTRY(clSVMAlloc),
    ENTRY(clSVMFree),
    ENTRY(clEnqueueSVMFree),
    ENTRY(clEnqueueSVMMemcpy),
    ENTRY(clEnqueueSVMMemFill),
    ENTRY(clEnqueueSVMMap),
    ENTRY(clEnqueueSVMUnmap),
    ENTRY(clCreateSamplerWithProperties),
    ENTRY(clSetKernelArgSVMPointer),
    ENTRY(clSetKernelExecInfo),
    .clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo,
    ENTRY(clCloneKernel),
    ENTRY(clCreateProgramWithIL),
    ENTRY(clEnqueueSVMMigrateMem),
    ENTRY(clGetDeviceAndHostTimer),
    ENTRY(clGetHostTimer),
    ENTRY(clGetKernelSubGroupInfo),
    ENTRY(clSetDefaultDeviceCommandQueue),
    ENTRY(clSetProgramReleaseCallback),
    ENTRY(clSetProgramSpecializationConstant),
    ENTRY(clCreateBufferWithProperties),
    ENTRY(clCreateImageWithProperties),
    ENTRY(clSetContextDestructorCallback),
};

[[gnu::constructor]] void on_load() {
  static const DispatchTable table(kTable, suggest_local_work_size);
  set_dispatch_table(&table);
  sanitizers::allow_exceptions();
}

}  // namespace
}  // namespace refcl::api
