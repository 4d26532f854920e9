// Build options are refused with a reason, or else Clang takes them or says in the log why not.
#include "compiler/frontend/options.hpp"

#include "tests/fuzz/fuzz.hpp"
#include "tests/support/kernel_runner.hpp"

namespace refcl::fuzz {
namespace {

bool are_accepted(compiler::Step step, const std::string& options) try {
  compiler::parse_options(step, options);
  return true;
} catch (const compiler::InvalidOptions& refusal) {
  expect(*refusal.what() != '\0', "a refusal has a reason");
  return false;
}

}  // namespace

void try_input(std::string_view input) {
  const std::string options(input.substr(0, input.find('\0')));
  are_accepted(compiler::Step::link, options);
  const bool is_valid = are_accepted(compiler::Step::build, options);

  const char* source = "kernel void k(global float* p) {\n int unused;\n#ifdef A\n *p = A;\n#endif\n }";
  const test::OwnedProgram program(clCreateProgramWithSource(test::context(), 1, &source, nullptr, nullptr));
  const cl_int code = clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr);
  if (!is_valid) return expect(code == CL_INVALID_BUILD_OPTIONS, "invalid options give their code");
  expect(code == CL_SUCCESS || code == CL_BUILD_PROGRAM_FAILURE, "valid options lead to a build");
  expect(code == CL_SUCCESS || !test::build_log(program).empty(), "a failed build has a log");
}

}  // namespace refcl::fuzz
