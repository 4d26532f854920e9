// Allocations and work sizes up to their limits work, and past them are refused.
#include <gtest/gtest.h>

#include <limits>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

constexpr size_t kLargest = std::numeric_limits<size_t>::max();

size_t largest_allocation() {
  cl_ulong size = 0;
  check(clGetDeviceInfo(device(), CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof size, &size, nullptr));
  return size;
}

TEST(Limits, BothEndsOfTheLargestBufferCanBeUsed) {
  const size_t size = largest_allocation();
  const OwnedMemory buffer(clCreateBuffer(context(), 0, size, nullptr, nullptr));
  const Program program("kernel void k(global char* bytes, ulong last) { bytes[last] = bytes[0] + 7; }");
  const OwnedKernel kernel(clCreateKernel(program.handle(), "k", nullptr));
  cl_mem handle = buffer;
  const cl_ulong last = size - 1;
  check(clSetKernelArg(kernel, 0, sizeof handle, &handle));
  check(clSetKernelArg(kernel, 1, sizeof last, &last));
  check(clEnqueueTask(queue(), kernel, 0, nullptr, nullptr));
  char byte = 0;
  check(clEnqueueReadBuffer(queue(), buffer, CL_TRUE, last, 1, &byte, 0, nullptr, nullptr));
  EXPECT_EQ(byte, 7);
}

TEST(Limits, LargerAllocationsAreRefused) {
  for (const size_t size : {largest_allocation() + 1, kLargest / 2 + 1, kLargest}) {
    cl_int code = CL_SUCCESS;
    EXPECT_EQ(clCreateBuffer(context(), 0, size, nullptr, &code), nullptr);
    EXPECT_EQ(code, CL_INVALID_BUFFER_SIZE);
    EXPECT_EQ(clSVMAlloc(context(), 0, size, 0), nullptr);
  }
}

TEST(Limits, IdsReachTheEndOfSixtyFourBits) {
  const Program program(
      "kernel void k(global ulong* ids) { ids[get_global_id(0) - get_global_offset(0)] = get_global_id(0); }");
  for (const size_t offset : {(size_t{1} << 31) - 50, (size_t{1} << 32) - 50, kLargest - 100}) {
    std::vector<cl_ulong> ids(100);
    program.run("k", {{ids.size()}, {}, {offset}}, ids);
    for (size_t i = 0; i < ids.size(); ++i) ASSERT_EQ(ids[i], offset + i);
  }
}

TEST(Limits, ALaunchMayHaveMoreWorkItemsThanThirtyTwoBitsCount) {
  const size_t items = (size_t{1} << 32) + 1024;
  std::vector<cl_ulong> last(1);
  Program(R"(kernel void k(global ulong* last) {
               if (get_group_id(0) == get_num_groups(0) - 1 && get_local_id(0) == 1023) *last = get_global_id(0);
             })")
      .run("k", {{items}, {1024}}, last);
  EXPECT_EQ(last[0], items - 1);
}

TEST(Limits, WorkThatSixtyFourBitsCannotCountIsRefused) {
  const Program program("kernel void k() {}");
  const OwnedKernel kernel(clCreateKernel(program.handle(), "k", nullptr));
  const auto launch = [&](std::array<size_t, 3> offset, std::array<size_t, 3> global) {
    return clEnqueueNDRangeKernel(queue(), kernel, 3, offset.data(), global.data(), nullptr, 0, nullptr, nullptr);
  };
  EXPECT_EQ(launch({}, {size_t{1} << 32, size_t{1} << 32, 1}), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(launch({}, {kLargest, kLargest, kLargest}), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(launch({0, 0, kLargest}, {1, 1, 1}), CL_INVALID_GLOBAL_OFFSET);
}

}  // namespace
}  // namespace refcl::test
