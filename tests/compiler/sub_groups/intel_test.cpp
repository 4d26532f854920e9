// What Intel's sub-group extensions have beyond those of Khronos.
#include <CL/cl_ext.h>
#include <gmock/gmock.h>

#include <numeric>

#include "support/queries.hpp"
#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

const std::string kOfEight = "__attribute__((intel_reqd_sub_group_size(8))) kernel void k";

template <class T>
std::vector<T> counting(std::size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{0});
  return values;
}

TEST(IntelSubGroups, ShufflesRunOnIntoASecondValue) {
  std::vector<cl_int> out(32);
  Program(kOfEight + R"((global int2* out) {
      const short3 id = (short3)(get_sub_group_local_id()) + (short3)(0, 0, 100);
      out[get_global_id(0)] = (int2)(intel_sub_group_shuffle_down(id, id + (short)8, 3u).z,
                                     intel_sub_group_shuffle_up((float)id.x - 8, (float)id.x, id.x / 2 + 2));
    })",
          "")
      .run("k", {{16}, {16}}, out);
  for (int item = 0; item < 16; ++item) {
    EXPECT_EQ(out[2UL * item], 103 + item % 8);
    EXPECT_EQ(out[2UL * item + 1], item % 8 - item % 8 / 2 - 2);
  }
}

TEST(IntelSubGroups, BlocksInBuffersAreStridedByTheSubGroup) {
  std::vector<cl_ushort> seen(64), copy(64);
  Program(kOfEight + R"((global const ushort* in, global ushort4* seen, global ushort* copy) {
      const uint start = 32 * get_sub_group_id();
      const ushort4 block = seen[get_global_id(0)] = intel_sub_group_block_read_us4(in + start);
      intel_sub_group_block_write_us4(copy + start, block);
    })")
      .run("k", {{16}, {16}}, counting<cl_ushort>(64), seen, copy);
  for (std::size_t index = 0; index < 64; ++index)
    EXPECT_EQ(seen[index], index / 32 * 32 + index % 4 * 8 + index / 4 % 8);
  EXPECT_EQ(copy, counting<cl_ushort>(64));
}

TEST(IntelSubGroups, BlocksInImagesClampReadsAndDropWrites) {
  constexpr std::size_t kWidth = 10, kHeight = 3;
  std::vector<cl_uint> pixels = counting<cl_uint>(kWidth * kHeight), written(pixels.size()), seen(16);
  const auto make_image = [&](std::vector<cl_uint>& contents) {
    const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = kWidth, .image_height = kHeight};
    return OwnedMemory(clCreateImage(context(), CL_MEM_COPY_HOST_PTR, &format, &shape, contents.data(), nullptr));
  };
  const OwnedMemory from = make_image(pixels), to = make_image(written);
  Program(kOfEight + R"((read_only image2d_t from, write_only image2d_t to, global uint2* seen) {
      const uint2 block = seen[get_global_id(0)] = intel_sub_group_block_read2(from, (int2)(16, 2));
      intel_sub_group_block_write2(to, (int2)(-8, -1), block);
    })")
      .run("k", {{8}, {8}}, cl_mem{from}, cl_mem{to}, seen);
  EXPECT_THAT(seen, testing::ElementsAre(24, 24, 25, 25, 26, 26, 27, 27, 28, 28, 29, 29, 29, 29, 29, 29));
  const std::size_t origin[] = {0, 0, 0}, region[] = {kWidth, kHeight, 1};
  check(clEnqueueReadImage(queue(), to, CL_TRUE, origin, region, 0, 0, written.data(), 0, nullptr, nullptr));
  std::vector<cl_uint> expected = {26, 27, 28, 29, 29, 29};
  expected.resize(written.size());
  EXPECT_EQ(written, expected);
}

TEST(IntelSubGroups, ARequiredSizeIsTheGreatestEvenInASmallerGroup) {
  const Program program(kOfEight + "(global uint* out) { out[get_global_id(0)] = get_max_sub_group_size(); }");
  std::vector<cl_uint> out(3);
  program.run("k", {{3}, {3}}, out);
  EXPECT_THAT(out, testing::Each(8));
  const OwnedKernel kernel(clCreateKernel(program.handle(), "k", nullptr));
  const std::size_t items = 3;
  for (const cl_uint query : {CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE})
    EXPECT_EQ(value_from<size_t>(clGetKernelSubGroupInfo, cl_kernel{kernel}, device(), query, sizeof items, &items),
              8U);
  EXPECT_THAT(list_from<size_t>(clGetDeviceInfo, device(), CL_DEVICE_SUB_GROUP_SIZES_INTEL),
              testing::ElementsAre(4, 8, 16, 32, 64));
}

TEST(IntelSubGroups, AProgramMayDefineSuchAFunctionItself) {
  std::vector<cl_int> out(1);
  Program(
      "int intel_sub_group_shuffle(int x, int y) { return x + y; }"
      "kernel void k(global int* out) { *out = intel_sub_group_shuffle(3, 4); }")
      .run("k", {{1}}, out);
  EXPECT_EQ(out[0], 7);
}

}  // namespace
}  // namespace refcl::test
