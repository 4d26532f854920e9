// A program binary is refused, or else builds and runs. The checksum is mended, to reach what lies behind it.
//
// The bitcode alone stays as it was. It is a program, which may do anything, and LLVM's reader trusts it.
#include "compiler/frontend/binary.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <stdexcept>

#include "tests/fuzz/fuzz.hpp"
#include "tests/support/kernel_runner.hpp"

namespace refcl::fuzz {
namespace {

using compiler::Module;

Module sample() {
  std::ifstream file(FORMATS_FOLDER "/program-1.bin");
  return compiler::read_binary(std::string(std::istreambuf_iterator<char>(file), {}));
}

std::string with_checksum_mended(std::string_view binary) {
  const std::string_view checked = binary.substr(0, binary.size() - std::min(binary.size(), sizeof(XXH64_hash_t)));
  const XXH64_hash_t checksum = XXH3_64bits(checked.data(), checked.size());
  return std::string(checked).append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
}

std::optional<Module> read(std::string_view binary) try {
  return compiler::read_binary(binary);
} catch (const std::runtime_error&) {
  return std::nullopt;
}

cl_int load_and_run(std::string_view binary) {
  cl_device_id device = test::device();
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  cl_int code = CL_SUCCESS;
  cl_program loaded = clCreateProgramWithBinary(test::context(), 1, &device, &size, &bytes, nullptr, &code);
  if (loaded == nullptr) return code;
  const test::OwnedProgram program(loaded);
  test::check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  const test::OwnedKernel kernel(clCreateKernel(program, "overrun", &code));
  const test::OwnedMemory buffer(clCreateBuffer(test::context(), 0, sizeof(cl_int), nullptr, &code));
  cl_mem handle = buffer;
  test::check(clSetKernelArg(kernel, 0, sizeof handle, &handle));
  test::check(clEnqueueTask(test::queue(), kernel, 0, nullptr, nullptr));
  return clFinish(test::queue());
}

}  // namespace

void try_input(std::string_view input) {
  // The checker looks up each line of the kernel in the binary's sources.
  setenv("REFCL_CHECK", "out-of-bounds", 1);
  setenv("REFCL_SUPPRESSIONS", FORMATS_FOLDER "/suppressions-1.txt", 1);
  static const Module sound = sample();

  const std::string binary = with_checksum_mended(input);
  std::optional<Module> module = read(binary);
  if (!module) return expect(load_and_run(binary) == CL_INVALID_BINARY, "a malformed binary is refused");
  module->bitcode = sound.bitcode;
  const std::string written = compiler::write_binary(*module);
  expect(compiler::write_binary(compiler::read_binary(written)) == written, "a binary reads as it was written");
  expect(load_and_run(written) == CL_SUCCESS, "a well-formed binary runs");
}

}  // namespace refcl::fuzz
