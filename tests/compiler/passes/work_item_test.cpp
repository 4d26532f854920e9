// What the work-item functions return.
#include <gmock/gmock.h>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

TEST(WorkItem, KnowsItsPlaceInNonUniformGroupsWithAnOffset) {
  const Range range = {{7, 5, 3}, {4, 2, 2}, {100, 20, size_t{1} << 40}};
  std::vector<cl_ulong> out(size_t{7} * 5 * 3 * 3 * 8);
  Program(R"(
    kernel void k(global ulong8* out) {
      for (uint d = 0; d < get_work_dim(); ++d) {
        out[get_global_linear_id() * 3 + d] =
            (ulong8)(get_global_id(d), get_local_id(d), get_group_id(d), get_local_size(d), get_enqueued_local_size(d),
                     get_num_groups(d), get_global_size(d), get_global_offset(d));
      }
    })")
      .run("k", range, out);

  std::vector<cl_ulong> expected;
  for (size_t item = 0; item < size_t{7} * 5 * 3; ++item) {
    for (size_t d = 0, rest = item; d < 3; rest /= range.global[d++]) {
      const size_t global = range.global[d];
      const size_t local = range.local[d];
      const size_t id = rest % global;
      expected.insert(expected.end(),
                      {id + range.offset[d], id % local, id / local, std::min(local, global - id / local * local),
                       local, (global + local - 1) / local, global, range.offset[d]});
    }
  }
  EXPECT_EQ(out, expected);
}

TEST(WorkItem, TakesMissingDimensionsAsOfSizeOne) {
  const Program program(R"(
    kernel void k(global ulong8* out, uint d) {
      *out = (ulong8)(get_global_id(d), get_local_id(d), get_group_id(d), get_global_offset(d), get_local_size(d),
                      get_enqueued_local_size(d), get_num_groups(d), get_global_size(d));
    })");
  for (const cl_uint dimension : {1U, 2U, 3U, ~0U}) {
    std::vector<cl_ulong> out(8, 9);
    program.run("k", {{1}, {1}, {5}}, out, dimension);
    EXPECT_THAT(out, ElementsAre(0, 0, 0, 0, 1, 1, 1, 1)) << dimension;
  }
}

TEST(WorkItem, IsInASubGroupOfConsecutiveLinearIds) {
  std::vector<int> out(size_t{13} * 7);
  Program(R"(
    kernel void k(global int* out) {
      const uint width = get_max_sub_group_size(), items = get_local_size(0) * get_local_size(1);
      const uint id = get_local_id(1) * get_local_size(0) + get_local_id(0);
      out[get_global_linear_id()] =
          id == get_local_linear_id() && get_sub_group_id() == id / width && get_sub_group_local_id() == id % width &&
          get_sub_group_size() == min(width, items - id / width * width) &&
          get_num_sub_groups() == (items + width - 1) / width &&
          get_enqueued_num_sub_groups() == (45 + width - 1) / width;
    })")
      .run("k", {{13, 7}, {9, 5}}, out);
  EXPECT_THAT(out, Each(1));
}

}  // namespace
}  // namespace refcl::test
