#include "tests/support/kernel_runner.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace refcl::test {
namespace {

const size_t* null_if_empty(const std::vector<size_t>& sizes) { return sizes.empty() ? nullptr : sizes.data(); }

}  // namespace

void check(cl_int code, std::source_location where) {
  if (code == CL_SUCCESS) return;
  throw std::runtime_error(fmt::format("{}:{}: OpenCL error {}", where.file_name(), where.line(), code));
}

cl_device_id device() {
  static const cl_device_id instance = [] {
    cl_platform_id platform = nullptr;
    cl_device_id first = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &first, nullptr));
    return first;
  }();
  return instance;
}

cl_context context() {
  static const cl_context instance = [] {
    cl_int code = CL_SUCCESS;
    cl_device_id only = device();
    cl_context made = clCreateContext(nullptr, 1, &only, nullptr, nullptr, &code);
    check(code);
    return made;
  }();
  return instance;
}

cl_command_queue queue() {
  static const cl_command_queue instance = [] {
    cl_int code = CL_SUCCESS;
    cl_command_queue made = clCreateCommandQueue(context(), device(), 0, &code);
    check(code);
    return made;
  }();
  return instance;
}

std::string build_log(cl_program program) {
  size_t size = 0;
  check(clGetProgramBuildInfo(program, device(), CL_PROGRAM_BUILD_LOG, 0, nullptr, &size));
  std::string log(size, '\0');
  check(clGetProgramBuildInfo(program, device(), CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr));
  log.pop_back();
  return log;
}

Program::Program(const std::string& source, const std::string& options) {
  cl_int code = CL_SUCCESS;
  const char* text = source.c_str();
  program_ = OwnedProgram(clCreateProgramWithSource(context(), 1, &text, nullptr, &code));
  check(code);
  code = clBuildProgram(program_, 0, nullptr, options.c_str(), nullptr, nullptr);
  if (code != CL_SUCCESS) throw std::runtime_error(fmt::format("build failed with {}:\n{}", code, build_log(program_)));
}

void Program::launch(const std::string& name, const Range& range, const std::vector<Argument>& arguments) const {
  cl_int code = CL_SUCCESS;
  const OwnedKernel kernel(clCreateKernel(program_, name.c_str(), &code));
  check(code);
  std::vector<OwnedMemory> buffers(arguments.size());
  for (cl_uint i = 0; i < arguments.size(); ++i) {
    const Argument& argument = arguments[i];
    if (!argument.is_buffer) {
      check(clSetKernelArg(kernel, i, argument.size, argument.value));
      continue;
    }
    cl_mem buffer =
        clCreateBuffer(context(), CL_MEM_COPY_HOST_PTR, argument.size, const_cast<void*>(argument.value), &code);
    check(code);
    buffers[i] = OwnedMemory(buffer);
    check(clSetKernelArg(kernel, i, sizeof buffer, &buffer));
  }
  check(clEnqueueNDRangeKernel(queue(), kernel, static_cast<cl_uint>(range.global.size()), null_if_empty(range.offset),
                               range.global.data(), null_if_empty(range.local), 0, nullptr, nullptr));
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].result == nullptr) continue;
    check(clEnqueueReadBuffer(queue(), buffers[i], CL_FALSE, 0, arguments[i].size, arguments[i].result, 0, nullptr,
                              nullptr));
  }
  check(clFinish(queue()));
}

}  // namespace refcl::test
