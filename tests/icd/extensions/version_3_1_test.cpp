// What OpenCL 3.1 adds, besides the extensions that it takes in.
#include <CL/cl_icd.h>
#include <gmock/gmock.h>

#include <cstring>

#include "support/queries.hpp"
#include "tests/support/extension_function.hpp"
#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

TEST(Version3_1, IsThatOfTheDefaultDevice) {
  EXPECT_EQ(value_from<cl_version>(clGetDeviceInfo, device(), CL_DEVICE_NUMERIC_VERSION),
            cl_version{CL_MAKE_VERSION(3, 1, 0)});
  EXPECT_THAT(text_from(clGetDeviceInfo, device(), CL_DEVICE_VERSION), testing::StartsWith("OpenCL 3.1 "));
}

TEST(Version3_1, ItsLanguageHasItsMacrosAndFunctions) {
  std::vector<int> values(4);
  const Program program(R"(
    kernel void k(global int* out) {
      out[0] = __OPENCL_C_VERSION__;
      out[1] = CL_VERSION_3_1;
      out[2] = __OPENCL_VERSION__;
      out[3] = sub_group_rotate(bit_reverse(0x40000000), 0);
      if (out[3] == 0) printf("%zu %td", sizeof(int), out - out);
    })",
                        "-cl-std=CL3.1 -Werror");
  program.run("k", {{1}}, values);
  EXPECT_THAT(values, testing::ElementsAre(310, 310, 310, 2));
}

TEST(Version3_1, ALocalArgumentMayHaveNoBytes) {
  std::vector<int> values(2);
  Program("kernel void k(local int* none, local int* some, global int* out) { *some = 5; out[1] = *some; }")
      .run("k", {{1}}, LocalBytes{0}, LocalBytes{sizeof(int)}, values);
  EXPECT_THAT(values, testing::ElementsAre(0, 5));
}

// As a loader of 3.1 calls it: through the slot that follows those of 3.0.
TEST(Version3_1, SuggestsTheLocalSizeThatTheExtensionDoes) {
  const Program program("kernel void k() {}");
  const OwnedKernel kernel(clCreateKernel(program.handle(), "k", nullptr));
  const auto* table = *reinterpret_cast<const char* const*>(queue());
  decltype(&clGetKernelSuggestedLocalWorkSizeKHR) suggest = nullptr;
  std::memcpy(static_cast<void*>(&suggest),
              table + offsetof(cl_icd_dispatch, clSetContextDestructorCallback) + sizeof suggest, sizeof suggest);
  const size_t global = 96;
  size_t of_core = 0;
  size_t of_extension = 0;
  check(suggest(queue(), kernel, 1, nullptr, &global, &of_core));
  check(EXTENSION(clGetKernelSuggestedLocalWorkSizeKHR)(queue(), kernel, 1, nullptr, &global, &of_extension));
  EXPECT_EQ(of_core, of_extension);
}

}  // namespace
}  // namespace refcl::test
