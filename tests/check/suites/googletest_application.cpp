// Tests that pass, some of them with the same bug in a kernel.
#include <gtest/gtest.h>

#include "tests/support/kernel_runner.hpp"

namespace {

int fill(std::size_t items) {
  std::vector<int> values(4);
  refcl::test::Program("kernel void fill(global int* a) { a[get_global_id(0)] = 1; }").run("fill", {{items}}, values);
  return values[0];
}

TEST(Fill, Exactly) { EXPECT_EQ(fill(4), 1); }
TEST(Fill_Kernel, One_Too_Many) { EXPECT_EQ(fill(5), 1); }
TEST(Other, Overrun) { EXPECT_EQ(fill(6), 1); }

class Sized : public testing::TestWithParam<std::size_t> {
  void SetUp() override { first = fill(GetParam()); }

 protected:
  int first = 0;
};
TEST_P(Sized, InSetUp) { EXPECT_EQ(first, 1); }
INSTANTIATE_TEST_SUITE_P(Each, Sized, testing::Values(4, 7));

}  // namespace
