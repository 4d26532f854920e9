// The driver under test, and owned OpenCL objects. A call that fails here fails the case.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "conformance/harness/owned.hpp"
#include "conformance/harness/verdict.hpp"

namespace refcl::conformance {

template <class Handle, cl_int (*kRelease)(Handle)>
void must_release(Handle handle) {
  expect_code(kRelease(handle), CL_SUCCESS, "releasing an object");
}

template <class Handle, cl_int (*kRelease)(Handle)>
using Owned = refcl::Owned<Handle, must_release<Handle, kRelease>>;

using Context = Owned<cl_context, clReleaseContext>;
using Event = Owned<cl_event, clReleaseEvent>;
using Kernel = Owned<cl_kernel, clReleaseKernel>;
using Memory = Owned<cl_mem, clReleaseMemObject>;
using Program = Owned<cl_program, clReleaseProgram>;
using Queue = Owned<cl_command_queue, clReleaseCommandQueue>;
using Sampler = Owned<cl_sampler, clReleaseSampler>;

template <class Function>
auto make(const char* name, const Function& function) {
  cl_int code = CL_INVALID_VALUE;
  const auto result = function(&code);
  expect_code(code, CL_SUCCESS, name);
  return result;
}

// Calls a function that takes errcode_ret after these arguments. It must succeed.
#define MAKE(function, ...) \
  ::refcl::conformance::make(#function, [&](cl_int* errcode) { return function(__VA_ARGS__, errcode); })

template <class T, class Handle>
T info(cl_int (*query)(Handle, cl_uint, size_t, void*, size_t*), std::type_identity_t<Handle> handle, cl_uint name) {
  T value{};
  const cl_int code = query(handle, name, sizeof value, &value, nullptr);
  if (code != CL_SUCCESS) fail(fmt::format("the query {:#x} gave {}", name, code_name(code)));
  return value;
}

template <class Handle>
std::string text_info(cl_int (*query)(Handle, cl_uint, size_t, void*, size_t*), std::type_identity_t<Handle> handle,
                      cl_uint name) {
  size_t size = 0;
  CHECK(query(handle, name, 0, nullptr, &size));
  std::vector<char> text(size + 1);
  CHECK(query(handle, name, size, text.data(), nullptr));
  return text.data();
}

// Which driver to test. An empty name means the first platform. Neither call touches OpenCL.
void choose_driver(const char* platform_name, const char* library);
const char* driver_library();

std::vector<cl_platform_id> all_platforms();
cl_platform_id platform();
cl_device_id first_device(cl_platform_id of);

// A context with an in-order queue, on the platform's first device.
struct Session {
  explicit Session(cl_device_id on = first_device(platform()));

  template <class T>
  T device_info(cl_device_info name) const {
    return info<T>(clGetDeviceInfo, device, name);
  }
  bool has_version(int major, int minor) const;
  bool has_svm() const;

  // Each skips the case if the device lacks the feature.
  void need_version(int major, int minor) const;
  void need_svm() const;
  void need_images() const;
  void need_native_kernels() const;
  void need_linker() const;

  // Skips the case if the device has no such queues.
  Queue new_queue(cl_command_queue_properties properties = 0) const;
  Event user_event() const;
  Event finished_event() const;

  Memory buffer(size_t bytes, cl_mem_flags flags = 0, void* host = nullptr) const;
  template <class T>
  Memory buffer_of(std::vector<T> data) const {
    return buffer(data.size() * sizeof(T), CL_MEM_COPY_HOST_PTR, data.data());
  }
  Memory ints(size_t count, int value = 0) const { return buffer_of(std::vector<int>(count, value)); }
  // The step between legal origins of sub-buffers, in bytes.
  size_t base_alignment() const;

  Program source(const std::string& text) const;
  Program build(const std::string& text, const char* options = "") const;
  // Builds the source, and returns its kernel `k`.
  Kernel kernel(const std::string& text, const char* options = "") const;
  std::string build_log(cl_program program) const;
  cl_build_status build_status(cl_program program) const;

  cl_device_id device;
  Context context;
  Queue queue;
};

Memory sub_buffer(cl_mem parent, size_t origin, size_t bytes, cl_mem_flags flags = 0);
Kernel kernel_of(cl_program program, const char* name = "k");
std::vector<unsigned char> binary_of(cl_program program);

}  // namespace refcl::conformance
