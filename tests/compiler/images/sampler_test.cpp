// Sampler objects, and images and samplers as kernel arguments.
#include <gtest/gtest.h>

#include "tests/compiler/images/images.hpp"

namespace refcl::test {
namespace {

using Properties = std::vector<cl_sampler_properties>;
using Modes = std::array<cl_uint, 3>;

cl_uint sampler_info(cl_sampler sampler, cl_sampler_info name) {
  cl_uint value = 0;
  check(clGetSamplerInfo(sampler, name, sizeof value, &value, nullptr));
  return value;
}

Modes modes(cl_sampler sampler) {
  return {sampler_info(sampler, CL_SAMPLER_NORMALIZED_COORDS), sampler_info(sampler, CL_SAMPLER_ADDRESSING_MODE),
          sampler_info(sampler, CL_SAMPLER_FILTER_MODE)};
}

Properties properties(cl_sampler sampler) {
  Properties list(8);
  size_t size = 0;
  check(clGetSamplerInfo(sampler, CL_SAMPLER_PROPERTIES, list.size() * sizeof list[0], list.data(), &size));
  list.resize(size / sizeof list[0]);
  return list;
}

TEST(Samplers, ReportWhatTheyWereMadeWith) {
  const OwnedSampler plain = make_sampler(CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_LINEAR);
  EXPECT_EQ(modes(plain), (Modes{CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_LINEAR}));
  EXPECT_EQ(properties(plain), Properties{});

  const OwnedSampler defaults(clCreateSamplerWithProperties(context(), nullptr, nullptr));
  EXPECT_EQ(modes(defaults), (Modes{CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST}));
  EXPECT_EQ(properties(defaults), Properties{});

  const Properties list = {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, 0};
  const OwnedSampler listed(clCreateSamplerWithProperties(context(), list.data(), nullptr));
  EXPECT_EQ(modes(listed), (Modes{CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR}));
  EXPECT_EQ(properties(listed), list);

  cl_context owner = nullptr;
  check(clGetSamplerInfo(listed, CL_SAMPLER_CONTEXT, sizeof owner, &owner, nullptr));
  EXPECT_EQ(owner, context());
  EXPECT_EQ(clGetSamplerInfo(listed, CL_IMAGE_WIDTH, sizeof owner, &owner, nullptr), CL_INVALID_VALUE);
}

TEST(Samplers, RefuseWrongProperties) {
  for (const Properties& list : std::vector<Properties>{
           {0x7777, 0, 0},
           {CL_SAMPLER_NORMALIZED_COORDS, 2, 0},
           {CL_SAMPLER_ADDRESSING_MODE, CL_FILTER_LINEAR, 0},
           {CL_SAMPLER_FILTER_MODE, CL_ADDRESS_CLAMP, 0},
           {CL_SAMPLER_FILTER_MODE, (cl_sampler_properties{1} << 32) + CL_FILTER_LINEAR, 0},
           {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0}}) {
    cl_int code = 1;
    EXPECT_EQ(clCreateSamplerWithProperties(context(), list.data(), &code), nullptr);
    EXPECT_EQ(code, CL_INVALID_VALUE);
  }
  cl_int code = 1;
  EXPECT_EQ(clCreateSampler(context(), CL_TRUE, 0, CL_FILTER_LINEAR, &code), nullptr);
  EXPECT_EQ(code, CL_INVALID_VALUE);
}

TEST(Samplers, GoStaleWithTheirLastRelease) {
  cl_sampler sampler = clCreateSamplerWithProperties(context(), nullptr, nullptr);
  check(clRetainSampler(sampler));
  EXPECT_EQ(sampler_info(sampler, CL_SAMPLER_REFERENCE_COUNT), 2U);
  check(clReleaseSampler(sampler));
  check(clReleaseSampler(sampler));
  EXPECT_EQ(clRetainSampler(sampler), CL_INVALID_SAMPLER);
}

class ImageArguments : public testing::Test {
 protected:
  template <class Handle>
  cl_int set(cl_uint index, Handle handle) const {
    return clSetKernelArg(kernel_, index, sizeof handle, &handle);
  }

  cl_int launch() const { return clEnqueueTask(queue(), kernel_, 0, nullptr, nullptr); }

  const Program program_{R"(
    kernel void k(read_only image2d_t in, write_only image2d_t out, read_write image2d_t both, sampler_t sampler,
                  global int* buffer, image2d_depth_t depth) {})"};
  const OwnedKernel kernel_{clCreateKernel(program_.handle(), "k", nullptr)};
  const OwnedMemory image_ = make_image(kRgba8, k2d);
};

TEST_F(ImageArguments, MustBeOfTheDeclaredKind) {
  EXPECT_EQ(set(0, make_buffer(4).get()), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(0, cl_mem{}), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(4, image_.get()), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(3, image_.get()), CL_INVALID_SAMPLER);
  EXPECT_EQ(set(3, 0), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(set(0, make_image(kRgba8, k3d).get()), CL_INVALID_MEM_OBJECT);
}

TEST_F(ImageArguments, MustAllowTheDeclaredAccess) {
  const OwnedMemory readable = make_image(kRgba8, k2d.descriptor(), CL_MEM_READ_ONLY);
  const OwnedMemory writable = make_image(kRgba8, k2d.descriptor(), CL_MEM_WRITE_ONLY);
  EXPECT_EQ(set(0, readable.get()), CL_SUCCESS);
  EXPECT_EQ(set(1, writable.get()), CL_SUCCESS);
  EXPECT_EQ(set(0, writable.get()), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(set(1, readable.get()), CL_INVALID_ARG_VALUE);
}

TEST_F(ImageArguments, MustStillExistAtTheLaunch) {
  const OwnedSampler sampler = make_sampler(CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
  const OwnedMemory depth = make_image({CL_DEPTH, CL_FLOAT}, k2d);
  for (const cl_uint index : {0, 1, 2}) check(set(index, image_.get()));
  check(set(3, sampler.get()));
  check(set(4, cl_mem{}));
  check(set(5, depth.get()));
  EXPECT_EQ(launch(), CL_SUCCESS);
  check(set(0, make_image(kRgba8, k2d).get()));
  EXPECT_EQ(launch(), CL_INVALID_KERNEL_ARGS);
  check(clFinish(queue()));
}

TEST(ImageArgumentLimits, ALaunchWithTooManyIsRefused) {
  const OwnedMemory image = make_image(kRgba8, k2d);
  const OwnedSampler sampler = make_sampler(CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
  struct Limit {
    cl_device_info name;
    std::string type;
    const void* handle;
  };
  for (const auto& [name, type, handle] :
       std::vector<Limit>{{CL_DEVICE_MAX_READ_IMAGE_ARGS, "read_only image2d_t", image.get()},
                          {CL_DEVICE_MAX_WRITE_IMAGE_ARGS, "write_only image2d_t", image.get()},
                          {CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, "read_write image2d_t", image.get()},
                          {CL_DEVICE_MAX_SAMPLERS, "sampler_t", sampler.get()}}) {
    cl_uint limit = 0;
    check(clGetDeviceInfo(device(), name, sizeof limit, &limit, nullptr));
    for (const cl_uint count : {limit, limit + 1}) {
      std::string source = "kernel void k(";
      for (cl_uint i = 0; i < count; ++i) source += (i == 0 ? "" : ", ") + type + " a" + std::to_string(i);
      const OwnedKernel kernel(clCreateKernel(Program(source + ") {}").handle(), "k", nullptr));
      for (cl_uint i = 0; i < count; ++i) check(clSetKernelArg(kernel, i, sizeof handle, &handle));
      EXPECT_EQ(clEnqueueTask(queue(), kernel, 0, nullptr, nullptr), count == limit ? CL_SUCCESS : CL_OUT_OF_RESOURCES)
          << count << " of " << type;
    }
  }
  check(clFinish(queue()));
}

}  // namespace
}  // namespace refcl::test
