// The profiles of real cards as an application meets them, under REFCL_DEVICE=adreno,amd.
#include <CL/cl_ext.h>
#include <gmock/gmock.h>

#include <bit>
#include <cfloat>

#include "support/queries.hpp"
#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

using testing::StartsWith;

cl_platform_id platform() { return value_from<cl_platform_id>(clGetDeviceInfo, device(), CL_DEVICE_PLATFORM); }

cl_device_id amd() {
  std::array<cl_device_id, 2> devices = {};
  check(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_GPU, devices.size(), devices.data(), nullptr));
  return devices[1];
}

TEST(Cards, TheFirstDeviceNamesThePlatform) {
  EXPECT_EQ(text_from(clGetPlatformInfo, platform(), CL_PLATFORM_NAME), "QUALCOMM Snapdragon(TM)");
  EXPECT_EQ(text_from(clGetPlatformInfo, platform(), CL_PLATFORM_VENDOR), "QUALCOMM");
  EXPECT_THAT(text_from(clGetPlatformInfo, platform(), CL_PLATFORM_VERSION), StartsWith("OpenCL 2.0 QUALCOMM"));
  EXPECT_EQ(text_from(clGetDeviceInfo, amd(), CL_DRIVER_VERSION), "3212.0 (HSA1.1,LC)");
}

TEST(Cards, ADeviceOfVersion2HasItsCallsAndItsLanguage) {
  EXPECT_THAT(text_from(clGetDeviceInfo, device(), CL_DEVICE_OPENCL_C_VERSION), StartsWith("OpenCL C 2.0"));
  const OwnedQueue other(clCreateCommandQueueWithProperties(context(), device(), nullptr, nullptr));
  EXPECT_NE(static_cast<cl_command_queue>(other), nullptr);
  const char* source = "kernel void k(global int* x) { *x = work_group_reduce_add(__OPENCL_VERSION__); }";
  std::vector<int> sum(1);
  Program(source, "-cl-std=CL2.0 -qcom-accelerate-16-bit").run("k", {{1}}, sum);
  EXPECT_EQ(sum[0], 200);
  EXPECT_THROW(Program(source, "-cl-std=CL3.0"), std::exception);
}

TEST(Cards, OnlyTheVendorsDeviceAnswersItsQueries) {
  size_t size = 0;
  EXPECT_EQ(text_from(clGetDeviceInfo, amd(), CL_DEVICE_BOARD_NAME_AMD), "Renoir");
  EXPECT_EQ(value_from<cl_uint>(clGetDeviceInfo, amd(), CL_DEVICE_WAVEFRONT_WIDTH_AMD), 64U);
  EXPECT_EQ(clGetDeviceInfo(device(), CL_DEVICE_WAVEFRONT_WIDTH_AMD, 0, nullptr, &size), CL_INVALID_VALUE);
  EXPECT_EQ(clGetDeviceInfo(amd(), CL_DEVICE_WARP_SIZE_NV, 0, nullptr, &size), CL_INVALID_VALUE);
}

TEST(Cards, FreeMemoryFollowsTheBuffers) {
  cl_device_id card = amd();
  const auto free_kibibytes = [&] {
    return list_from<size_t>(clGetDeviceInfo, card, CL_DEVICE_GLOBAL_FREE_MEMORY_AMD).at(0);
  };
  const size_t before = free_kibibytes();
  const Owned<cl_context, clReleaseContext> own(clCreateContext(nullptr, 1, &card, nullptr, nullptr, nullptr));
  const OwnedMemory buffer(clCreateBuffer(own, 0, 1 << 20, nullptr, nullptr));
  EXPECT_EQ(before - free_kibibytes(), 1024U);
}

constexpr float kDenormal = FLT_MIN / 4;

// The bits of the expression, which must be the same in a row of work-items.
std::uint32_t bits_of(const std::string& expression, float x) {
  std::vector<float> values(64, x);
  Program("kernel void k(global float* all) { float x = all[get_global_id(0)]; all[get_global_id(0)] = " + expression +
              "; }",
          "")
      .run("k", {{values.size()}}, values);
  EXPECT_THAT(values, testing::Each(values[0]));
  return std::bit_cast<std::uint32_t>(values[0]);
}

std::uint32_t bits(float value) { return std::bit_cast<std::uint32_t>(value); }

TEST(Flushing, TheDeviceSaysSo) {
  EXPECT_EQ(value_from<cl_device_fp_config>(clGetDeviceInfo, device(), CL_DEVICE_SINGLE_FP_CONFIG) &
                (CL_FP_DENORM | CL_FP_INF_NAN),
            CL_FP_INF_NAN);
}

TEST(Flushing, AResultBecomesZeroOfItsSign) {
  EXPECT_EQ(bits_of("x / 4", FLT_MIN), bits(0.0F));
  EXPECT_EQ(bits_of("x * 0.25f + x * 0", -FLT_MIN), bits(-0.0F));
  EXPECT_EQ(bits_of("exp2((float4)x).z", -130), bits(0.0F));
  EXPECT_EQ(bits_of("x / 4", 4 * FLT_MIN), bits(FLT_MIN));
}

TEST(Flushing, AnOperandCountsAsZero) {
  EXPECT_EQ(bits_of("x * 0x1p100f", kDenormal), bits(0.0F));
  EXPECT_EQ(bits_of("x == 0", kDenormal), bits(1.0F));
  EXPECT_EQ(bits_of("log(x)", kDenormal), bits(-INFINITY));
}

TEST(Flushing, CopiesKeepTheirBits) {
  EXPECT_EQ(bits_of("x", kDenormal), bits(kDenormal));
  EXPECT_EQ(bits_of("select(1.0f, shuffle((float2)(x), (uint2)(1)).y, as_int(x))", kDenormal), bits(kDenormal));
}

TEST(Flushing, NextafterStepsOverTheDenormals) {
  EXPECT_EQ(bits_of("nextafter(x, -1.0f)", 0), bits(-FLT_MIN));
  EXPECT_EQ(bits_of("nextafter(x, 0.0f)", FLT_MIN), bits(0.0F));
}

}  // namespace
}  // namespace refcl::test
