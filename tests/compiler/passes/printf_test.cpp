// printf's formats, as they reach standard output.
#include <gtest/gtest.h>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

// What the calls print, each followed by its result in brackets unless that is 0.
std::string printed(const std::vector<std::string>& calls) {
  std::string source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k() { int result;";
  for (const std::string& call : calls) source += "if ((result = printf(" + call + "))) printf(\"[%d]\", result);";
  const Program program(source + "printf(\"\\n\"); }");
  ::testing::internal::CaptureStdout();
  program.run("k", {{1}});
  return ::testing::internal::GetCapturedStdout();
}

TEST(Printf, ConvertsIntegersAtTheLengthAskedFor) {
  EXPECT_EQ(printed({R"("%d %u %hhd %hu %ld %lx|", -1, -1, 200, -1, -5000000000L, -1L)",
                     R"("%+05d %-4i| %#o %#X %.3d %c%%", 42, 7, 8, 255, 5, 'x')"}),
            "-1 4294967295 -56 65535 -5000000000 ffffffffffffffff|+0042 7   | 010 0XFF 005 x%\n");
}

TEST(Printf, ConvertsFloatingPointNumbers) {
  EXPECT_EQ(printed({R"("%f %.2e %G %a %8.3lf %f|", 1.5f, 12345.678, 1e-10, 0.75f, 2.0, (half)0.25f)",
                     R"("%f %F %f", -INFINITY, INFINITY, -NAN)"}),
            "1.500000 1.23e+04 1E-10 0x1.8p-1    2.000 0.250000|-inf INF nan\n");
}

TEST(Printf, SeparatesAVectorsElementsWithCommas) {
  EXPECT_EQ(
      printed({R"("%2.2v4hlf %#v2hhx ", (float4)(1, 2, 3, 4), (uchar2)(0xfa, 0xfb))",
               R"("%v3hd %v2hg %v2lu %v2lg", (short3)(-1, 0, 1), (half2)(0.5f, 2), (ulong2)(1, -1), (double2)(3))"}),
      "1.00,2.00,3.00,4.00 0xfa,0xfb -1,0,1 0.5,2 1,18446744073709551615 3,3\n");
}

TEST(Printf, WritesStringsAndPointers) {
  EXPECT_EQ(printed({R"("%s|%5s|%-3.1s|%p", "%d", "ab", "xyz", (global void*)0x1234)"}),
            "%d|   ab|x  |0x0000000000001234\n");
}

TEST(Printf, ForgivesMismatchesWhoseIntentIsPlain) {
  EXPECT_EQ(printed({R"("%d %ld %zu %v2d", get_global_size(0), -1, sizeof(int), (int2)(1, 2), "spare")"}),
            "1 -1 4 1,2\n");
}

TEST(Printf, PrintsNothingAndFailsForABadFormat) {
  const std::vector<std::string> calls = {R"("a%")",
                                          R"("a%d")",
                                          R"("%n", 1)",
                                          R"("%s", 1)",
                                          R"("%f", 1)",
                                          R"("%d", 1.0)",
                                          R"("%*d", 1, 2)",
                                          R"("%v5hld", (int4)1)",
                                          R"("%hld", 1)",
                                          R"("%v2hld", (int4)1)",
                                          R"("%ls", "ab")",
                                          R"("%d", (int2)1)",
                                          R"("%99999999999d", 1)",
                                          R"("%5%")",
                                          R"("%s", (constant char*)0)"};
  std::string expected;
  for (size_t count = 0; count < calls.size(); ++count) expected += "[-1]";
  EXPECT_EQ(printed(calls), expected + "\n");
}

}  // namespace
}  // namespace refcl::test
