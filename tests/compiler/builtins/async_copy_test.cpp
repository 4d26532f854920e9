// Async copies in both directions, with and without a stride.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/compiler/builtins/scalar_type.hpp"
#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

// Each group gathers COUNT elements at stride 3 and COUNT consecutive ones. Its work-items then reverse them all, which
// they can do only if the wait has made the copies visible, and the first half goes out at stride 2.
constexpr const char* kSource = R"(
  #pragma OPENCL EXTENSION cl_khr_fp16 : enable
  kernel void copy(global const T* in, global T* out) {
    local T gathered[2 * COUNT], reversed[2 * COUNT];
    in += get_group_id(0) * 4 * COUNT;
    out += get_group_id(0) * 4 * COUNT;
    prefetch(in, 4 * COUNT);
    event_t shared = async_work_group_strided_copy(gathered, in, COUNT, 3, 0);
    shared = async_work_group_copy(gathered + COUNT, in + 3 * COUNT, COUNT, shared);
    wait_group_events(1, &shared);

    const size_t items = get_local_size(0) * get_local_size(1);
    for (size_t i = get_local_id(1) * get_local_size(0) + get_local_id(0); i < 2 * COUNT; i += items) {
      ((local WHOLE*)reversed)[i] = ((local WHOLE*)gathered)[2 * COUNT - 1 - i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    event_t events[3];
    events[0] = async_work_group_strided_copy(out, reversed, COUNT, 2, 0);
    events[1] = async_work_group_copy(out + 2 * COUNT, reversed + COUNT, COUNT, 0);
    events[2] = async_work_group_copy(out + 3 * COUNT, reversed, 0, 0);
    wait_group_events(3, events);
  })";

constexpr std::size_t kCount = 23, kGroups = 3;

void expect_copies(const ScalarType& type, int size, const char* version, const Range& range) {
  const int whole = size == 3 ? 4 : size;  // the fourth component is copied too
  const auto name = [&](int n) { return type.name + (n == 1 ? "" : std::to_string(n)); };
  SCOPED_TRACE(name(size));
  const std::size_t bytes = type.size() * whole, total = kGroups * 4 * kCount * bytes;
  const Bytes in = kUchar.encode(kUchar.random(total, 1));
  Bytes out(total, 0xA5), expected = out;
  Program(kSource, fmt::format("-cl-std={} -DT={} -DWHOLE={} -DCOUNT={}", version, name(size), name(whole), kCount))
      .run("copy", range, in, out);

  for (std::size_t base = 0; base < kGroups * 4 * kCount; base += 4 * kCount) {
    const auto copy = [&](std::size_t from, std::size_t to) {
      std::copy_n(&in[(base + from) * bytes], bytes, &expected[(base + to) * bytes]);
    };
    for (std::size_t i = 0; i < kCount; ++i) {
      copy(4 * kCount - 1 - i, 2 * i);
      copy(3 * (kCount - 1 - i), 2 * kCount + i);
    }
  }
  EXPECT_EQ(difference(kUchar.decode(out), kUchar.decode(expected)), "");
}

TEST(AsyncCopies, MoveWholeElementsBeforeTheWaitReturns) {
  const Range range{{4 * kGroups, 2}, {4, 2}};
  expect_copies(kChar, 1, "CL1.1", range);
  expect_copies(kUshort, 3, "CL1.2", range);
  expect_copies(kFloat, 3, "CL2.0", range);
  expect_copies(kHalf, 2, "CL3.0", range);
  expect_copies(kDouble, 16, "CL3.0", range);
}

TEST(AsyncCopies, WorkInASmallerLastGroup) { expect_copies(kInt, 4, "CL3.0", {{8 * kGroups - 7}, {8}}); }

}  // namespace
}  // namespace refcl::test
