// Sequences of API calls with wrong arguments and stale handles: each byte of the input picks a call or an argument.
#include "tests/fuzz/api/application.hpp"

namespace refcl::fuzz {
namespace {

// These touch no memory, so any arguments will do.
const char* source = R"(
  kernel void plain() {}
  kernel void pointers(global int* g, constant int* c, local int* l, long value) { barrier(CLK_LOCAL_MEM_FENCE); }
  kernel __attribute__((reqd_work_group_size(2, 1, 1))) void images(read_only image2d_t image, sampler_t sampler) {}
)";

void create_program(Application& app) { app.call(clCreateProgramWithSource, any, 1, &source, nullptr); }

void create_kernels(Application& app) {
  std::array<cl_kernel, 3> kernels = {};
  app.call(clCreateKernelsInProgram, any, 3 - app.rarely(), app.or_null(kernels.data()));
  for (cl_kernel kernel : kernels) app.add(kernel);
}

void build_kernels(Application& app) {
  create_program(app);
  app.call(clBuildProgram, any, 0, nullptr, "", nullptr, nullptr);
  create_kernels(app);
}

void compile_program(Application& app) {
  std::array names = {"header.h", app.choose<const char*>(), "header.h"};
  const cl_uint count = app.below(4);
  const std::array headers = {app.choose<cl_program>(), app.choose<cl_program>(), app.choose<cl_program>()};
  app.call(clCompileProgram, any, any, any, any, count, count != 0 ? headers.data() : nullptr,
           count != 0 ? app.or_null(names.data()) : nullptr);
}

void load_binary(Application& app) {
  static std::array<unsigned char, 1 << 16> room;
  std::array<unsigned char*, 3> binaries = {room.data(), room.data(), room.data()};
  std::array<std::size_t, 3> sizes = {};
  auto* const program = app.choose<cl_program>();
  app.call(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes.data());
  app.call(clGetProgramInfo, program, CL_PROGRAM_BINARIES, sizeof binaries, binaries.data());
  if (app.rarely()) sizes[0] /= 2;
  std::array<cl_int, 3> statuses = {};
  app.call(clCreateProgramWithBinary, any, any, any, app.or_null(sizes.data()),
           app.or_null(const_cast<const unsigned char**>(binaries.data())), app.or_null(statuses.data()));
}

void set_argument(Application& app) {
  const std::array<void*, 2> values = {app.choose<cl_mem>(), app.choose<cl_sampler>()};
  app.call(clSetKernelArg, any, app.below(5), app.rarely() ? app.number() : sizeof(cl_mem),
           app.one_of<const void*>({values.data(), &values[1], nullptr}));
}

// A range is small, or has more work-items than can be counted.
void launch(Application& app, cl_kernel kernel) {
  constexpr std::array<std::size_t, 3> kCountless = {std::size_t{1} << 40, std::size_t{1} << 40, 1};
  const cl_uint dimensions = app.one_of({1, 2, 3, 1, 2, 3, 0, 4});
  const std::size_t* global = dimensions > 1 && app.rarely() ? kCountless.data() : app.small_sizes(17);
  const std::size_t* local = app.below(2) == 0 ? nullptr : app.choose<const std::size_t*>();
  app.call(clEnqueueNDRangeKernel, any, kernel, dimensions, app.origin(), global, local);
}

void set_all_arguments_and_launch(Application& app) {
  if (app.below(2) == 0) build_kernels(app);
  auto* const kernel = app.choose<cl_kernel>();
  const std::array<void*, 3> values = {app.buffer(), app.image(), app.choose<cl_sampler>()};
  for (cl_uint index = 0; index < 4; ++index) {
    for (const void* value : std::array<const void*, 4>{nullptr, values.data(), &values[1], &values[2]})
      app.call(clSetKernelArg, kernel, index, sizeof(cl_mem), value);
  }
  if (app.below(2) == 1) app.call(clSetKernelArgSVMPointer, kernel, 0, app.earlier_pointer());
  launch(app, kernel);
}

void map(Application& app) {
  const bool is_image = app.below(2) == 1;
  cl_mem memory = is_image ? app.image() : app.buffer();
  const cl_map_flags flags = app.one_of({CL_MAP_READ, CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION, 3, 0, 7});
  void* pointer = is_image ? app.call(clEnqueueMapImage, any, memory, app.blocking(), flags, app.origin(), app.region())
                           : app.call(clEnqueueMapBuffer, any, memory, app.blocking(), flags, app.offset(), app.size());
  if (app.below(2) == 0) app.call(clEnqueueUnmapMemObject, any, memory, pointer);
}

void run_native_kernel(Application& app) {
  std::array<void*, 3> block = {};
  std::array<const void*, 3> places = {block.data(), &block[1], &block[2]};
  const std::array buffers = {app.choose<cl_mem>(), app.choose<cl_mem>(), app.choose<cl_mem>()};
  const cl_uint count = app.below(4);
  app.call(clEnqueueNativeKernel, any, any, app.or_null(block.data()), app.rarely() ? app.below(24) : sizeof block,
           count, count != 0 ? buffers.data() : nullptr, count != 0 ? app.or_null(places.data()) : nullptr);
}

void create_sub_buffer(Application& app) {
  const cl_buffer_region region = {app.one_of({0, 512, 128, 0}) + (app.rarely() ? app.number() : 0), app.size()};
  app.call(clCreateSubBuffer, app.buffer(), app.below(2) == 0 ? 0 : app.memory_flags(),
           CL_BUFFER_CREATE_TYPE_REGION + app.rarely(), app.or_null(&region));
}

// Most flags forbid a host pointer, and the others need one.
template <class Create>
void create_memory(Application& app, Create create) {
  const cl_mem_flags flags = app.memory_flags();
  const bool needs_pointer = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  create(flags, needs_pointer != app.rarely() ? app.choose<void*>() : nullptr);
}

template <class Function>
void transfer_rectangle(Application& app, Function* function) {
  app.call(function, any, app.buffer(), app.blocking(), app.origin(), app.small_sizes(5), app.region(), app.offset(),
           app.offset(), app.pitch(), app.pitch());
}

template <class Function>
void transfer_image(Application& app, Function* function) {
  app.call(function, any, app.image(), app.blocking(), app.origin(), app.region(), app.pitch(), app.pitch());
}

std::array<void*, 3> earlier_pointers(Application& app) {
  return {app.earlier_pointer(), app.earlier_pointer(), app.earlier_pointer()};
}

const cl_context_properties* context_properties(Application& app) {
  const auto platform = reinterpret_cast<std::size_t>(app.choose<cl_platform_id>());
  static std::array<cl_context_properties, 5> list;
  list = {CL_CONTEXT_PLATFORM, static_cast<cl_context_properties>(platform),
          app.one_of({0, CL_CONTEXT_INTEROP_USER_SYNC, CL_CONTEXT_PLATFORM, 7}), 0, 0};
  return app.or_null(list.data());
}

using Step = void (*)(Application&);
#define STEP(...) [](Application& app) { __VA_ARGS__; }

constexpr auto kSteps = std::to_array<Step>({
    STEP(app.query(clGetPlatformInfo, CL_PLATFORM_PROFILE, 9, any)),
    STEP(app.query(clGetDeviceInfo, CL_DEVICE_TYPE, 0x74, any)),
    STEP(app.query(clGetContextInfo, CL_CONTEXT_REFERENCE_COUNT, 5, any)),
    STEP(app.query(clGetCommandQueueInfo, CL_QUEUE_CONTEXT, 10, any)),
    STEP(app.query(clGetMemObjectInfo, CL_MEM_TYPE, 12, any)),
    STEP(app.query(clGetImageInfo, CL_IMAGE_FORMAT, 12, any)),
    STEP(app.query(clGetSamplerInfo, CL_SAMPLER_REFERENCE_COUNT, 10, any)),
    STEP(app.query(clGetProgramInfo, CL_PROGRAM_REFERENCE_COUNT, 13, any)),
    STEP(app.query(clGetProgramBuildInfo, CL_PROGRAM_BUILD_STATUS, 6, any, any)),
    STEP(app.query(clGetKernelInfo, CL_KERNEL_FUNCTION_NAME, 7, any)),
    STEP(app.query(clGetKernelArgInfo, CL_KERNEL_ARG_ADDRESS_QUALIFIER, 6, any, app.below(5))),
    STEP(app.query(clGetKernelWorkGroupInfo, CL_KERNEL_WORK_GROUP_SIZE, 7, any, any)),
    STEP(app.query(clGetEventInfo, CL_EVENT_COMMAND_QUEUE, 6, any)),
    STEP(app.query(clGetEventProfilingInfo, CL_PROFILING_COMMAND_QUEUED, 6, any)),
    STEP(app.call(clGetKernelSubGroupInfo, any, any,
                  app.one_of({CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
                              CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, CL_KERNEL_MAX_NUM_SUB_GROUPS, 0}),
                  app.one_of({8, 16, 24, 0, 3}), app.choose<const std::size_t*>())),
    STEP(app.call(clGetDeviceIDs)),
    STEP(app.call(clGetSupportedImageFormats, any, any, CL_MEM_OBJECT_BUFFER + app.below(8))),
    STEP(app.call(clGetDeviceAndHostTimer)),

    STEP(app.retain(clRetainContext)),
    STEP(app.retain(clRetainCommandQueue)),
    STEP(app.retain(clRetainMemObject)),
    STEP(app.retain(clRetainSampler)),
    STEP(app.retain(clRetainProgram)),
    STEP(app.retain(clRetainKernel)),
    STEP(app.retain(clRetainEvent)),
    STEP(app.release(clReleaseContext)),
    STEP(app.release(clReleaseCommandQueue)),
    STEP(app.release(clReleaseMemObject)),
    STEP(app.release(clReleaseSampler)),
    STEP(app.release(clReleaseProgram)),
    STEP(app.release(clReleaseKernel)),
    STEP(app.release(clReleaseEvent)),
    STEP(app.call(clRetainDevice)),
    STEP(app.call(clReleaseDevice)),

    STEP(app.call(clCreateContext, context_properties(app))),
    STEP(app.call(clCreateContextFromType, context_properties(app))),
    STEP(app.call(clSetContextDestructorCallback)),
    STEP(app.call(clCreateCommandQueue)),
    STEP(app.call(clCreateCommandQueueWithProperties, any, any,
                  app.properties({CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE}, {0, 1, 2, 3, CL_QUEUE_ON_DEVICE}))),
    STEP(app.call(clSetDefaultDeviceCommandQueue)),
    STEP(app.prepare_to_wait(), app.call(clSetCommandQueueProperty)),
    STEP(app.call(clFlush)),
    STEP(app.prepare_to_wait(), app.call(clFinish)),

    STEP(create_memory(app, [&](auto flags, void* host) { app.call(clCreateBuffer, any, flags, app.size(), host); })),
    STEP(create_memory(app, [&](auto flags, void* host) { app.call(clCreateImage, any, flags, any, any, host); })),
    STEP(app.call(clCreateBufferWithProperties, any, app.properties({1}, {0}), any, any, nullptr)),
    STEP(app.call(clCreateImageWithProperties, any, app.properties({1}, {0}), any, any, any, nullptr)),
    create_sub_buffer,
    STEP(app.call(clSetMemObjectDestructorCallback)),
    STEP(app.call(clCreateSampler, any, any, CL_ADDRESS_NONE + app.below(6), CL_FILTER_NEAREST + app.below(3))),
    STEP(app.call(clCreateSamplerWithProperties, any,
                  app.properties({CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE},
                                 {CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR}))),

    STEP(app.call(clEnqueueReadBuffer, any, app.buffer(), app.blocking(), app.offset(), app.size())),
    STEP(app.call(clEnqueueWriteBuffer, any, app.buffer(), app.blocking(), app.offset(), app.size())),
    map,
    STEP(app.call(clEnqueueUnmapMemObject, any, any, app.earlier_pointer())),
    STEP(transfer_rectangle(app, clEnqueueReadBufferRect)),
    STEP(transfer_rectangle(app, clEnqueueWriteBufferRect)),
    STEP(transfer_image(app, clEnqueueReadImage)),
    STEP(transfer_image(app, clEnqueueWriteImage)),
    STEP(app.call(clEnqueueCopyBuffer, any, app.buffer(), app.buffer(), app.offset(), app.offset(), app.size())),
    STEP(app.call(clEnqueueCopyBufferRect, any, app.buffer(), app.buffer(), app.origin(), app.origin(), app.region(),
                  app.offset(), app.offset(), app.offset(), app.offset())),
    STEP(app.call(clEnqueueCopyImage, any, app.image(), app.image(), app.origin(), app.origin(), app.region())),
    STEP(
        app.call(clEnqueueCopyImageToBuffer, any, app.image(), app.buffer(), app.origin(), app.region(), app.offset())),
    STEP(
        app.call(clEnqueueCopyBufferToImage, any, app.buffer(), app.image(), app.offset(), app.origin(), app.region())),
    STEP(app.call(clEnqueueFillBuffer, any, app.buffer(), any, app.size(), app.offset(), app.size())),
    STEP(app.call(clEnqueueFillImage, any, app.image(), any, app.origin(), app.region())),
    STEP(app.call(clEnqueueMigrateMemObjects, any, any, any, app.below(5))),

    STEP(
        app.call(clSVMAlloc, any, app.one_of({0, CL_MEM_READ_ONLY, CL_MEM_SVM_FINE_GRAIN_BUFFER, CL_MEM_SVM_ATOMICS}))),
    STEP(app.call(clSVMFree, any, app.earlier_pointer())),
    STEP(app.call(clEnqueueSVMFree, any, app.below(4), app.or_null(earlier_pointers(app).data()))),
    STEP(app.call(clEnqueueSVMMap, any, app.blocking(), app.below(8), app.earlier_pointer(), app.size())),
    STEP(app.call(clEnqueueSVMUnmap, any, app.earlier_pointer())),
    STEP(app.call(clEnqueueSVMMemcpy, any, app.blocking(), any, any, app.pitch())),
    STEP(app.call(clEnqueueSVMMemFill, any, any, any, app.size(), app.pitch())),
    STEP(app.call(clEnqueueSVMMigrateMem, any, app.below(4), const_cast<const void**>(earlier_pointers(app).data()))),
    STEP(app.call(clSetKernelArgSVMPointer, any, any, app.earlier_pointer())),
    STEP(app.call(clSetKernelExecInfo, any, CL_KERNEL_EXEC_INFO_SVM_PTRS + app.below(3), app.one_of({8, 24, 4, 0, 5}),
                  app.or_null(earlier_pointers(app).data()))),

    create_program,
    load_binary,
    compile_program,
    build_kernels,
    create_kernels,
    STEP(app.call(clBuildProgram)),
    STEP(app.call(clLinkProgram)),
    STEP(app.call(clCreateProgramWithBuiltInKernels)),
    STEP(app.call(clCreateKernel)),
    STEP(app.call(clCloneKernel)),
    set_argument,
    set_all_arguments_and_launch,
    STEP(launch(app, app.choose<cl_kernel>())),
    STEP(app.call(clEnqueueTask)),
    run_native_kernel,

    STEP(app.call(clCreateUserEvent)),
    STEP(app.call(clSetUserEventStatus)),
    STEP(app.call(clSetEventCallback)),
    STEP(app.prepare_to_wait(), app.call(clWaitForEvents)),
    STEP(app.call(clEnqueueMarker)),
    STEP(app.call(clEnqueueBarrier)),
    STEP(app.call(clEnqueueWaitForEvents)),
    STEP(app.call(clEnqueueMarkerWithWaitList)),
    STEP(app.call(clEnqueueBarrierWithWaitList)),
});

}  // namespace

void try_input(std::string_view input) {
  for (Application app(input); app.has_input();) kSteps[app.below(kSteps.size())](app);
}

}  // namespace refcl::fuzz
