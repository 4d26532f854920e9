// Code that counts on buffers being apart must serve no launch in which they are not.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

// Enough for fast code at the first launch.
constexpr size_t kItems = 8192;
constexpr size_t kBytes = kItems * sizeof(cl_int);

class Aliasing : public ::testing::Test {
 protected:
  Aliasing() {
    cl_int code = CL_SUCCESS;
    kernel_ = OwnedKernel(clCreateKernel(program_.handle(), "add", &code));
    check(code);
  }

  static OwnedMemory buffer_on(cl_int* values, cl_mem_flags flags) {
    cl_int code = CL_SUCCESS;
    OwnedMemory buffer(clCreateBuffer(context(), flags, kBytes, values, &code));
    check(code);
    return buffer;
  }

  OwnedMemory ones() { return buffer_on(host_.data(), CL_MEM_COPY_HOST_PTR); }

  std::vector<cl_int> add_five_times(cl_mem sums, cl_mem terms) const {
    const cl_int count = 5;
    check(clSetKernelArg(kernel_, 0, sizeof(cl_mem), static_cast<const void*>(&sums)));
    check(clSetKernelArg(kernel_, 1, sizeof(cl_mem), static_cast<const void*>(&terms)));
    check(clSetKernelArg(kernel_, 2, sizeof count, &count));
    check(clEnqueueNDRangeKernel(queue(), kernel_, 1, nullptr, &kItems, nullptr, 0, nullptr, nullptr));
    std::vector<cl_int> results(kItems);
    check(clEnqueueReadBuffer(queue(), sums, CL_TRUE, 0, kBytes, results.data(), 0, nullptr, nullptr));
    return results;
  }

  std::vector<cl_int> host_ = std::vector<cl_int>(kItems, 1);

 private:
  const Program program_{R"(kernel void add(global int* sums, global const int* terms, int count) {
    for (int i = 0; i < count; ++i) sums[get_global_id(0)] += terms[get_global_id(0)];
  })"};
  OwnedKernel kernel_;
};

TEST_F(Aliasing, OneBufferTwiceAfterTwoBuffers) {
  EXPECT_THAT(add_five_times(ones(), ones()), ::testing::Each(6));
  const OwnedMemory both = ones();
  EXPECT_THAT(add_five_times(both, both), ::testing::Each(32));
  EXPECT_THAT(add_five_times(ones(), ones()), ::testing::Each(6));
}

TEST_F(Aliasing, ABufferAndItsSubBuffer) {
  const OwnedMemory parent = ones();
  const cl_buffer_region all = {0, kBytes};
  cl_int code = CL_SUCCESS;
  const OwnedMemory part(clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &all, &code));
  check(code);
  EXPECT_THAT(add_five_times(parent, part), ::testing::Each(32));
}

}  // namespace
}  // namespace refcl::test
