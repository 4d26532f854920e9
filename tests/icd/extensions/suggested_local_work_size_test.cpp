#include <CL/cl_ext.h>
#include <gmock/gmock.h>

#include <array>

#include "support/queries.hpp"
#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

using Sizes = std::array<size_t, 3>;

class SuggestedLocalWorkSize : public testing::Test {
 protected:
  OwnedKernel kernel(const char* name) const {
    OwnedKernel made(clCreateKernel(program.handle(), name, nullptr));
    check(clSetKernelArg(made, 0, sizeof(cl_mem), seen.address()));
    return made;
  }

  // The local size that the kernel has stored.
  Sizes launch(cl_kernel of, cl_uint dimensions, const Sizes& global, const size_t* local = nullptr) const {
    Sizes sizes = {};
    check(clEnqueueNDRangeKernel(queue(), of, dimensions, nullptr, global.data(), local, 0, nullptr, nullptr));
    check(clEnqueueReadBuffer(queue(), seen, CL_TRUE, 0, sizeof sizes, sizes.data(), 0, nullptr, nullptr));
    return sizes;
  }

  const clGetKernelSuggestedLocalWorkSizeKHR_fn suggest =
      reinterpret_cast<clGetKernelSuggestedLocalWorkSizeKHR_fn>(clGetExtensionFunctionAddressForPlatform(
          value_from<cl_platform_id>(clGetDeviceInfo, device(), CL_DEVICE_PLATFORM),
          "clGetKernelSuggestedLocalWorkSizeKHR"));
  const OwnedMemory seen{clCreateBuffer(context(), 0, sizeof(Sizes), nullptr, nullptr)};
  const Program program{R"(
    kernel void tell(global ulong* out) {
      if (get_global_id(0) + get_global_id(1) + get_global_id(2) != 0) return;
      for (int d = 0; d < 3; ++d) out[d] = get_local_size(d);
    }
    __attribute__((reqd_work_group_size(6, 1, 1))) kernel void fixed(global ulong* out) {}
    kernel void unaware(global ulong* out) {})",
                        "-cl-std=CL1.2"};
};

TEST_F(SuggestedLocalWorkSize, IsWhatEachLaterLaunchGets) {
  const OwnedKernel tell = kernel("tell");
  for (const Sizes& global : {Sizes{4096, 8, 2}, Sizes{1009, 3, 5}, Sizes{360, 120, 1}}) {
    for (cl_uint dimensions = 1; dimensions <= 3; ++dimensions) {
      Sizes suggested = {1, 1, 1};
      check(suggest(queue(), tell, dimensions, nullptr, global.data(), suggested.data()));
      for (int time = 0; time < 3; ++time) EXPECT_EQ(launch(tell, dimensions, global), suggested);
    }
  }
}

TEST_F(SuggestedLocalWorkSize, CanBeGivenToALaunch) {
  const Sizes global = {6 * size_t{1009}};
  size_t local = 0;
  check(suggest(queue(), kernel("fixed"), 1, nullptr, global.data(), &local));
  EXPECT_EQ(local, 6);
  check(suggest(queue(), kernel("unaware"), 1, nullptr, global.data(), &local));
  EXPECT_NO_THROW(launch(kernel("unaware"), 1, global, &local));
}

TEST_F(SuggestedLocalWorkSize, HasTheErrorsOfALaunch) {
  const OwnedKernel tell = kernel("tell");
  const OwnedKernel unset(clCreateKernel(program.handle(), "tell", nullptr));
  const size_t none = 0;
  const size_t most = SIZE_MAX;
  size_t size = 64;
  EXPECT_EQ(suggest(nullptr, tell, 1, nullptr, &size, &size), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(suggest(queue(), nullptr, 1, nullptr, &size, &size), CL_INVALID_KERNEL);
  EXPECT_EQ(suggest(queue(), unset, 1, nullptr, &size, &size), CL_INVALID_KERNEL_ARGS);
  EXPECT_EQ(suggest(queue(), tell, 4, nullptr, &size, &size), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(suggest(queue(), tell, 1, &most, &size, &size), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_EQ(suggest(queue(), tell, 1, nullptr, nullptr, &size), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(suggest(queue(), tell, 1, nullptr, &none, &size), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(suggest(queue(), tell, 1, nullptr, &size, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(size, 64);
}

}  // namespace
}  // namespace refcl::test
