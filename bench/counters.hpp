// What the compiled measures share: a context with one small kernel, and a way to fail.
#pragma once

#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <source_location>
#include <string>

namespace refcl::bench {

using Clock = std::chrono::steady_clock;

inline constexpr size_t kItems = 64;

[[noreturn]] inline void fail(const std::string& reason) {
  std::fprintf(stderr, "refcl-overheads: %s\n", reason.c_str());
  std::_Exit(1);
}

inline void check(cl_int code, std::source_location where = std::source_location::current()) {
  if (code != CL_SUCCESS) fail("error " + std::to_string(code) + " at line " + std::to_string(where.line()));
}

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// A buffer of counters, a kernel that adds to them, and what they must hold.
class Counters {
 public:
  Counters() {
    cl_platform_id platform = nullptr;
    cl_int code = CL_SUCCESS;
    check(clGetPlatformIDs(1, &platform, nullptr));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr));
    context_ = clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &code);
    check(code);
    queue_ = clCreateCommandQueueWithProperties(context_, device_, nullptr, &code);
    check(code);
    buffer_ = clCreateBuffer(context_, CL_MEM_COPY_HOST_PTR, sizeof host_, host_.data(), &code);
    check(code);
    build_new_kernel();
  }

  // Each kernel adds another amount, so that no cache has seen its source.
  void build_new_kernel() {
    if (kernel_ != nullptr) check(clReleaseKernel(kernel_));
    const std::string source =
        "kernel void add(global uint* counters) { counters[get_global_id(0)] += " + std::to_string(++step_) + "; }";
    const char* text = source.c_str();
    cl_int code = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(context_, 1, &text, nullptr, &code);
    check(code);
    check(clBuildProgram(program, 1, &device_, "", nullptr, nullptr));
    kernel_ = clCreateKernel(program, "add", &code);
    check(code);
    check(clReleaseProgram(program));
    check(clSetKernelArg(kernel_, 0, sizeof(cl_mem), static_cast<const void*>(&buffer_)));
  }

  cl_device_id device() const { return device_; }
  cl_context context() const { return context_; }
  cl_command_queue queue() const { return queue_; }
  cl_kernel kernel() const { return kernel_; }
  cl_uint step() const { return step_; }

  void launch(cl_event* event = nullptr) {
    check(clEnqueueNDRangeKernel(queue_, kernel_, 1, nullptr, &kItems, nullptr, 0, nullptr, event));
    expected_ += step_;
  }

  void flush() { check(clFlush(queue_)); }
  void finish() { check(clFinish(queue_)); }

  void write() {
    expected_ = 0;
    host_.fill(0);
    check(clEnqueueWriteBuffer(queue_, buffer_, CL_FALSE, 0, sizeof host_, host_.data(), 0, nullptr, nullptr));
  }

  void read_and_verify() {
    check(clEnqueueReadBuffer(queue_, buffer_, CL_TRUE, 0, sizeof host_, host_.data(), 0, nullptr, nullptr));
    if (std::ranges::count(host_, expected_) != kItems) fail("the result is wrong");
  }

 private:
  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_mem buffer_ = nullptr;
  cl_kernel kernel_ = nullptr;
  std::array<cl_uint, kItems> host_{};
  cl_uint step_ = 0;
  cl_uint expected_ = 0;
};

}  // namespace refcl::bench
