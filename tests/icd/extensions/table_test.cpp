// The driver offers all that the table of extensions says.
#include <gmock/gmock.h>

#include "support/extensions.hpp"
#include "support/queries.hpp"
#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

cl_platform_id platform() { return value_from<cl_platform_id>(clGetDeviceInfo, device(), CL_DEVICE_PLATFORM); }

TEST(ExtensionTable, TheDefaultDeviceListsEachRowWithItsVersion) {
  const auto listed = list_from<cl_name_version>(clGetDeviceInfo, device(), CL_DEVICE_EXTENSIONS_WITH_VERSION);
  ASSERT_EQ(listed.size(), extension_table().size());
  for (std::size_t row = 0; row < listed.size(); ++row) {
    EXPECT_EQ(listed[row].name, extension_table()[row].name);
    EXPECT_EQ(listed[row].version, extension_table()[row].version);
  }
}

TEST(ExtensionTable, EachFunctionHasAnAddressAndEachQueryAnAnswer) {
  const Program program("");
  for (const Extension& extension : extension_table()) {
    for (const std::string_view function : extension.functions)
      EXPECT_NE(clGetExtensionFunctionAddressForPlatform(platform(), std::string(function).c_str()), nullptr)
          << function;
    for (const cl_uint query : extension.queries) {
      size_t size = 0;
      EXPECT_TRUE(clGetDeviceInfo(device(), query, 0, nullptr, &size) == CL_SUCCESS ||
                  clGetPlatformInfo(platform(), query, 0, nullptr, &size) == CL_SUCCESS ||
                  clGetProgramInfo(program.handle(), query, 0, nullptr, &size) == CL_SUCCESS)
          << extension.name << ' ' << query;
    }
  }
  EXPECT_EQ(clGetExtensionFunctionAddressForPlatform(platform(), "clCreateCommandBufferKHR"), nullptr);
}

}  // namespace
}  // namespace refcl::test
