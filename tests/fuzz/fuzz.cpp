// libFuzzer's entry points.
#include "tests/fuzz/fuzz.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <iostream>

namespace refcl::fuzz {

void expect(bool holds, std::string_view claim, std::source_location where) {
  if (holds) return;
  std::cerr << where.file_name() << ':' << where.line() << ": it is not true that " << claim << '\n';
  std::abort();
}

std::string file_with(std::string_view bytes) {
  static const int file = memfd_create("input", MFD_CLOEXEC);
  expect(ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
         "the input can be written");
  return "/proc/self/fd/" + std::to_string(file);
}

}  // namespace refcl::fuzz

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  setenv("OCL_ICD_VENDORS", BUILD_FOLDER "/vendors", 1);
  unsetenv("OCL_ICD_FILENAMES");
  setenv("REFCL_CACHE", "off", 1);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  refcl::fuzz::try_input({reinterpret_cast<const char*>(data), size});
  return 0;
}
