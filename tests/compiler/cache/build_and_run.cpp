// build_and_run SOURCE OPTIONS [HEADER]: runs the source's kernel `k(global int*)` once, and prints what it wrote and
// then the build log. With a HEADER, the source is compiled with that text embedded as "embedded.h", and then linked.
#include <fmt/core.h>

#include <stdexcept>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

OwnedProgram from_source(const char* text) {
  cl_int code = CL_SUCCESS;
  OwnedProgram program(clCreateProgramWithSource(context(), 1, &text, nullptr, &code));
  check(code);
  return program;
}

OwnedProgram make_executable(cl_program program, const char* options, const char* header_text) {
  if (header_text == nullptr) {
    check(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr));
    check(clRetainProgram(program));
    return OwnedProgram(program);
  }
  const OwnedProgram header = from_source(header_text);
  cl_program header_handle = header;
  const char* name = "embedded.h";
  check(clCompileProgram(program, 0, nullptr, options, 1, &header_handle, &name, nullptr, nullptr));
  cl_int code = CL_SUCCESS;
  OwnedProgram linked(clLinkProgram(context(), 0, nullptr, "", 1, &program, nullptr, nullptr, &code));
  check(code);
  return linked;
}

int run(cl_program program) {
  int value = 0;
  cl_int code = CL_SUCCESS;
  const OwnedKernel kernel(clCreateKernel(program, "k", &code));
  check(code);
  const OwnedMemory buffer(clCreateBuffer(context(), CL_MEM_COPY_HOST_PTR, sizeof value, &value, &code));
  check(code);
  cl_mem handle = buffer;
  check(clSetKernelArg(kernel, 0, sizeof handle, &handle));
  check(clEnqueueTask(queue(), kernel, 0, nullptr, nullptr));
  check(clEnqueueReadBuffer(queue(), buffer, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr));
  return value;
}

}  // namespace
}  // namespace refcl::test

int main(int argc, char** argv) {
  using namespace refcl::test;
  if (argc < 3) return 2;
  const OwnedProgram program = from_source(argv[1]);
  try {
    fmt::print("{}\n", run(make_executable(program, argv[2], argv[3])));
  } catch (const std::runtime_error&) {
    fmt::print("failed\n");
  }
  fmt::print("{}", build_log(program));
}
