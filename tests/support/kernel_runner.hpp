// Builds and runs kernels through the public API. A failed call throws, which fails the test with its reason.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <source_location>
#include <string>
#include <type_traits>
#include <vector>

#include "conformance/harness/owned.hpp"

namespace refcl::test {

void check(cl_int code, std::source_location where = std::source_location::current());

using OwnedEvent = Owned<cl_event, clReleaseEvent>;
using OwnedKernel = Owned<cl_kernel, clReleaseKernel>;
using OwnedMemory = Owned<cl_mem, clReleaseMemObject>;
using OwnedProgram = Owned<cl_program, clReleaseProgram>;
using OwnedQueue = Owned<cl_command_queue, clReleaseCommandQueue>;
using OwnedSampler = Owned<cl_sampler, clReleaseSampler>;

// The first device, with a context and an in-order queue that the tests of a program share.
cl_device_id device();
cl_context context();
cl_command_queue queue();

struct Range {
  std::vector<size_t> global;
  std::vector<size_t> local = {};
  std::vector<size_t> offset = {};
};

// A `local` pointer argument.
struct LocalBytes {
  size_t size;
};

class Program {
 public:
  explicit Program(const std::string& source, const std::string& options = "-cl-std=CL3.0");

  cl_program handle() const { return program_; }

  // Runs a kernel and waits for it. A vector becomes a buffer and, unless it is const, takes the buffer's
  // contents afterwards. Anything else is passed by value.
  template <class... Arguments>
  void run(const std::string& kernel, const Range& range, Arguments&&... arguments) const {
    launch(kernel, range, {describe(arguments)...});
  }

 private:
  struct Argument {
    size_t size;
    const void* value;
    bool is_buffer = false;
    void* result = nullptr;
  };

  template <class T>
  static Argument describe(const T& value) {
    return {sizeof value, &value};
  }
  template <class T>
  static Argument describe(const std::vector<T>& data) {
    return {data.size() * sizeof(T), data.data(), true};
  }
  template <class T>
  static Argument describe(std::vector<T>& data) {
    return {data.size() * sizeof(T), data.data(), true, data.data()};
  }
  static Argument describe(const LocalBytes& local) { return {local.size, nullptr}; }

  void launch(const std::string& name, const Range& range, const std::vector<Argument>& arguments) const;

  OwnedProgram program_;
};

std::string build_log(cl_program program);

}  // namespace refcl::test
