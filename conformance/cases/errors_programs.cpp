// The specification's errors for programs, kernels and launches. Each row breaks one rule.
#include <cstdint>

#include "conformance/harness/harness.hpp"

namespace refcl::conformance {
namespace {

constexpr cl_uint kNoSuchName = 0x7fff;
constexpr const char* kSource = R"(
  kernel void k(global int* out, int value, local int* scratch) { scratch[0] = value; out[0] = scratch[0]; }
  kernel void idle() {}
  kernel __attribute__((reqd_work_group_size(2, 1, 1))) void pairs() {})";

CASE("errors/programs", required::kPrograms, "Making, building and querying programs returns the listed errors.") {
  const Session session;
  cl_context context = session.context;
  const cl_device_id* device = &session.device;
  cl_device_id no_device = nullptr;
  const char* text = kSource;
  const char* no_text = nullptr;
  const unsigned char* no_binary = nullptr;
  size_t size = 1;
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateProgramWithSource, context, 0, &text, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateProgramWithSource, context, 1, nullptr, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateProgramWithSource, context, 1, &no_text, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateProgramWithBinary, context, 1, device, &size, &no_binary, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateProgramWithBinary, context, 1, device, nullptr, nullptr, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateProgramWithBuiltInKernels, context, 1, device, "no_such_kernel");

  const Program program = session.source(kSource);
  REFUSES(CL_INVALID_PROGRAM_EXECUTABLE,
          clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof size, &size, nullptr));
  REFUSES(CL_INVALID_VALUE, clGetProgramInfo(program, kNoSuchName, 0, nullptr, &size));
  REFUSES(CL_INVALID_VALUE, clGetProgramBuildInfo(program, *device, kNoSuchName, 0, nullptr, &size));
  REFUSES(CL_INVALID_DEVICE, clGetProgramBuildInfo(program, no_device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size));
  REFUSES(CL_INVALID_VALUE, clBuildProgram(program, 1, nullptr, "", nullptr, nullptr));
  REFUSES(CL_INVALID_VALUE, clBuildProgram(program, 0, device, "", nullptr, nullptr));
  REFUSES(CL_INVALID_VALUE, clBuildProgram(program, 0, nullptr, "", nullptr, &size));
  REFUSES(CL_INVALID_DEVICE, clBuildProgram(program, 1, &no_device, "", nullptr, nullptr));
  REFUSES(CL_INVALID_BUILD_OPTIONS, clBuildProgram(program, 0, nullptr, "-no-such-option", nullptr, nullptr));
  CHECK(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  const Kernel attached = kernel_of(program);
  REFUSES(CL_INVALID_OPERATION, clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
}

CASE("errors/compiling-and-linking", required::kLinking, "Compiling and linking returns the listed errors.") {
  const Session session;
  session.need_linker();
  cl_context context = session.context;
  const Program program = session.source(kSource);
  const cl_program* input = program.address();
  cl_program no_program = nullptr;
  const char* name = "header.h";
  const auto compile = [&](const char* options, cl_uint count, const cl_program* headers, const char** names) {
    return clCompileProgram(program, 0, nullptr, options, count, headers, names, nullptr, nullptr);
  };
  REFUSES(CL_INVALID_VALUE, compile("", 1, nullptr, &name));
  REFUSES(CL_INVALID_VALUE, compile("", 0, input, &name));
  REFUSES(CL_INVALID_COMPILER_OPTIONS, compile("-no-such-option", 0, nullptr, nullptr));
  CHECK(compile("", 0, nullptr, nullptr));
  REFUSES_TO_MAKE(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, program, "k");
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clLinkProgram, context, 0, nullptr, "", 0, input, nullptr, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clLinkProgram, context, 0, nullptr, "", 1, nullptr, nullptr, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clLinkProgram, context, 1, nullptr, "", 1, input, nullptr, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_PROGRAM, clLinkProgram, context, 0, nullptr, "", 1, &no_program, nullptr, nullptr);
  REFUSES_TO_MAKE(CL_INVALID_LINKER_OPTIONS, clLinkProgram, context, 0, nullptr, "-no-such-option", 1, input, nullptr,
                  nullptr);
  const Program uncompiled = session.source("void f() {}");
  const cl_program mixed[] = {program, uncompiled};
  REFUSES_TO_MAKE(CL_INVALID_OPERATION, clLinkProgram, context, 0, nullptr, "", 2, mixed, nullptr, nullptr);
}

CASE("errors/kernels", required::kKernels, "Making kernels and setting their arguments returns the listed errors.") {
  const Session session;
  const Program program = session.build(kSource, "-cl-kernel-arg-info");
  const Kernel kernel = kernel_of(program);
  const Memory buffer = session.ints(4);
  cl_kernel too_few[1] = {};
  cl_long value = 0;
  size_t size = 0;
  REFUSES_TO_MAKE(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, session.source(kSource), "k");
  REFUSES_TO_MAKE(CL_INVALID_KERNEL_NAME, clCreateKernel, program, "no_such_kernel");
  REFUSES_TO_MAKE(CL_INVALID_VALUE, clCreateKernel, program, nullptr);
  REFUSES(CL_INVALID_VALUE, clCreateKernelsInProgram(program, 1, too_few, nullptr));
  REFUSES(CL_INVALID_ARG_INDEX, clSetKernelArg(kernel, 3, sizeof(cl_int), &value));
  REFUSES(CL_INVALID_ARG_SIZE,
          clSetKernelArg(kernel, 0, sizeof(cl_mem) / 2, static_cast<const void*>(buffer.address())));
  REFUSES(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 1, sizeof value, &value));
  REFUSES(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 1, 1, &value));
  REFUSES(CL_INVALID_VALUE, clGetKernelInfo(kernel, kNoSuchName, 0, nullptr, &size));
  REFUSES(CL_INVALID_VALUE, clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, 1, &value, nullptr));
  REFUSES(CL_INVALID_VALUE, clGetKernelWorkGroupInfo(kernel, session.device, kNoSuchName, 0, nullptr, &size));
  REFUSES(CL_INVALID_VALUE,
          clGetKernelWorkGroupInfo(kernel, session.device, CL_KERNEL_GLOBAL_WORK_SIZE, 0, nullptr, &size));
  REFUSES(CL_INVALID_ARG_INDEX, clGetKernelArgInfo(kernel, 3, CL_KERNEL_ARG_NAME, 0, nullptr, &size));
  if (!session.has_version(3, 1)) REFUSES(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 2, 0, nullptr));
}

CASE("errors/launches", required::kExecutingKernels, "Enqueueing a kernel returns the listed errors.",
     .may_hang_gpu = true) {
  const Session session;
  const Session elsewhere;
  const Program program = session.build(kSource);
  const Kernel idle = kernel_of(program, "idle");
  const Kernel pairs = kernel_of(program, "pairs");
  const Kernel unset = kernel_of(program);
  using Sizes = std::vector<size_t>;
  const auto start = [&](cl_kernel kernel, const Sizes& global, const Sizes& local, const Sizes& offset = {}) {
    const auto list = [](const Sizes& sizes) { return sizes.empty() ? nullptr : sizes.data(); };
    return clEnqueueNDRangeKernel(session.queue, kernel, global.size(), list(offset), global.data(), list(local), 0,
                                  nullptr, nullptr);
  };
  const auto dimensions = session.device_info<cl_uint>(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS);
  const auto widest = session.device_info<std::array<size_t, 3>>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
  const size_t one = 1;
  REFUSES(CL_INVALID_KERNEL_ARGS, start(unset, {1}, {}));
  REFUSES(CL_INVALID_WORK_DIMENSION,
          clEnqueueNDRangeKernel(session.queue, idle, 0, nullptr, &one, nullptr, 0, nullptr, nullptr));
  REFUSES(CL_INVALID_WORK_DIMENSION, start(idle, Sizes(dimensions + 1, 1), {}));
  REFUSES(CL_INVALID_GLOBAL_OFFSET, start(idle, {4}, {}, {SIZE_MAX - 1}));
  REFUSES(CL_INVALID_WORK_GROUP_SIZE, start(idle, {5}, {2}));
  REFUSES(CL_INVALID_WORK_GROUP_SIZE, start(idle, {4}, {0}));
  REFUSES(CL_INVALID_WORK_GROUP_SIZE, start(idle, {widest[0], widest[1]}, {widest[0], widest[1]}));
  REFUSES(CL_INVALID_WORK_GROUP_SIZE, start(pairs, {4}, {4}));
  REFUSES(CL_INVALID_WORK_GROUP_SIZE, clEnqueueTask(session.queue, pairs, 0, nullptr, nullptr));
  REFUSES(CL_INVALID_CONTEXT, clEnqueueTask(elsewhere.queue, idle, 0, nullptr, nullptr));
  REFUSES(CL_INVALID_EVENT_WAIT_LIST, clEnqueueTask(session.queue, idle, 1, nullptr, nullptr));

  const Memory buffer = session.ints(4);
  set_arguments(unset, buffer, 1, LocalBytes{2 * session.device_info<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE)});
  REFUSES(CL_OUT_OF_RESOURCES, start(unset, {1}, {}));
}

CASE("errors/native-kernels", required::kExecutingKernels, "Enqueueing a native kernel returns the listed errors.") {
  const Session session;
  session.need_native_kernels();
  const Memory buffer = session.ints(4);
  cl_mem no_buffer = reinterpret_cast<cl_mem>(session.queue.get());
  std::array<cl_mem, 1> block{};
  const void* place = &block;
  const auto nothing = [](void*) {};
  const auto start = [&](void (*function)(void*), void* arguments, size_t size, cl_uint count, const cl_mem* list,
                         const void** places) {
    return clEnqueueNativeKernel(session.queue, function, arguments, size, count, list, places, 0, nullptr, nullptr);
  };
  REFUSES(CL_INVALID_VALUE, start(nullptr, nullptr, 0, 0, nullptr, nullptr));
  REFUSES(CL_INVALID_VALUE, start(nothing, nullptr, sizeof block, 0, nullptr, nullptr));
  REFUSES(CL_INVALID_VALUE, start(nothing, &block, 0, 0, nullptr, nullptr));
  REFUSES(CL_INVALID_VALUE, start(nothing, &block, sizeof block, 1, nullptr, &place));
  REFUSES(CL_INVALID_VALUE, start(nothing, &block, sizeof block, 0, buffer.address(), &place));
  REFUSES(CL_INVALID_MEM_OBJECT, start(nothing, &block, sizeof block, 1, &no_buffer, &place));
}

}  // namespace
}  // namespace refcl::conformance
