// A profile of version 1.2 refuses what OpenCL 1.2 refuses.
#include <CL/cl_ext.h>
#include <gmock/gmock.h>

#include <array>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

class Version1_2 : public testing::Test {
 protected:
  cl_int launch(const char* name, const size_t* global, const size_t* local = nullptr) const {
    const OwnedKernel kernel(clCreateKernel(program.handle(), name, nullptr));
    return clEnqueueNDRangeKernel(queue(), kernel, 1, nullptr, global, local, 0, nullptr, nullptr);
  }

  const Program program{"kernel void any() {} __attribute__((reqd_work_group_size(1, 1, 1))) kernel void one() {}", ""};
  const OwnedMemory buffer{clCreateBuffer(context(), 0, 64, nullptr, nullptr)};
};

TEST_F(Version1_2, ALaunchNeedsWorkItemsAndARequiredLocalSize) {
  const size_t none = 0;
  const size_t one = 1;
  EXPECT_EQ(launch("any", &none), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(launch("any", nullptr), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(launch("any", &one), CL_SUCCESS);
  EXPECT_EQ(launch("one", &one), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(launch("one", &one, &one), CL_SUCCESS);
}

TEST_F(Version1_2, ATransferNeedsBytes) {
  char byte = 0;
  EXPECT_EQ(clEnqueueReadBuffer(queue(), buffer, CL_TRUE, 0, 0, &byte, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueWriteBuffer(queue(), buffer, CL_TRUE, 0, 0, &byte, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueCopyBuffer(queue(), buffer, buffer, 0, 32, 0, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(Version1_2, LaterCallsAreRefused) {
  cl_int code = CL_SUCCESS;
  EXPECT_EQ(clCreateCommandQueueWithProperties(context(), device(), nullptr, &code), nullptr);
  EXPECT_EQ(code, CL_INVALID_OPERATION);
  EXPECT_EQ(clCreateBufferWithProperties(context(), nullptr, 0, 64, nullptr, &code), nullptr);
  EXPECT_EQ(clCloneKernel(OwnedKernel(clCreateKernel(program.handle(), "any", nullptr)), &code), nullptr);
  EXPECT_EQ(clSVMAlloc(context(), 0, 64, 0), nullptr);
  cl_ulong time = 0;
  EXPECT_EQ(clGetHostTimer(device(), &time), CL_INVALID_OPERATION);
}

TEST_F(Version1_2, LaterQueriesAreRefusedUnlessAnExtensionBringsThem) {
  size_t size = 0;
  EXPECT_EQ(clGetDeviceInfo(device(), CL_DEVICE_SVM_CAPABILITIES, 0, nullptr, &size), CL_INVALID_VALUE);
  EXPECT_EQ(clGetDeviceInfo(device(), CL_DEVICE_OPENCL_C_FEATURES, 0, nullptr, &size), CL_INVALID_VALUE);
  EXPECT_EQ(clGetMemObjectInfo(buffer, CL_MEM_USES_SVM_POINTER, 0, nullptr, &size), CL_INVALID_VALUE);
  EXPECT_EQ(clGetDeviceInfo(device(), CL_DEVICE_UUID_KHR, 0, nullptr, &size), CL_SUCCESS);
}

// Applications choose their calls by it.
TEST_F(Version1_2, ThePlatformHasThatVersion) {
  cl_platform_id platform = nullptr;
  std::array<char, 64> version = {};
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetPlatformInfo(platform, CL_PLATFORM_VERSION, version.size(), version.data(), nullptr));
  EXPECT_THAT(version.data(), testing::StartsWith("OpenCL 1.2 "));
}

}  // namespace
}  // namespace refcl::test
