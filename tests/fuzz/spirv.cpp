// A SPIR-V module is refused with the specification's error and a log, or else gives a binary that loads again.
//
// Code is not generated: a module is a program, which may do anything when it runs.
#include <cstdlib>

#include "compiler/spirv/binary.hpp"
#include "support/queries.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/support/kernel_runner.hpp"

namespace refcl::fuzz {
namespace {

// The driver's own copy of this step has no sanitizers.
bool is_well_formed(std::string_view module) try {
  compiler::spirv::Binary(module).specialization_sizes();
  return true;
} catch (const compiler::spirv::Fault&) {
  return false;
}

bool binary_loads(cl_program program) {
  const auto size = value_from<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  std::vector<unsigned char> binary(size);
  const unsigned char* bytes = binary.data();
  test::check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr));
  cl_device_id device = test::device();
  cl_program loaded = clCreateProgramWithBinary(test::context(), 1, &device, &size, &bytes, nullptr, nullptr);
  return loaded != nullptr && clReleaseProgram(loaded) == CL_SUCCESS;
}

}  // namespace

void try_input(std::string_view input) {
  setenv("REFCL_DEBUG", "1", 1);  // so that variables and their types are read
  cl_int code = CL_SUCCESS;
  cl_program created = clCreateProgramWithIL(test::context(), input.data(), input.size(), &code);
  expect(code == (is_well_formed(input) ? CL_SUCCESS : CL_INVALID_VALUE), "just the malformed are refused at once");
  if (created == nullptr) return;
  const test::OwnedProgram program(created);
  code = clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
  if (code == CL_SUCCESS) return expect(binary_loads(program), "what is built gives a sound binary");
  const std::string log = test::build_log(program);
  expect(code == CL_BUILD_PROGRAM_FAILURE && log.find("error: ") != std::string::npos, "a failure has a log");
  expect(log.find("IR is not valid") == std::string::npos, "the reader finds each fault before LLVM does");
}

}  // namespace refcl::fuzz
