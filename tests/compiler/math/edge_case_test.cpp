// Results that a comparison with MPFR on general samples does not pin down.
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "tests/compiler/math/evaluation.hpp"

namespace refcl::test {
namespace {

class EdgeCases : public testing::TestWithParam<Format> {
 protected:
  static std::vector<double> values_of(const Expression& expression, const std::vector<Sample>& samples) {
    return evaluate(GetParam(), {expression}, samples)[0];
  }
};

TEST_P(EdgeCases, FmaRoundsOnce) {
  // The product is a tie between two neighbours, which only the tiny addend breaks.
  const double epsilon = GetParam().epsilon();
  const double tiny = GetParam().smallest();
  const double x = 1536;
  const double y = 1 + epsilon;
  const std::vector<double> expected = {x + 1024 * epsilon, x + 2048 * epsilon};
  for (const char* call : {"fma(x, y, z)", "mad(x, y, z)", "x * y + z"}) {
    EXPECT_EQ(values_of({call}, {{x, y, -tiny}, {x, y, tiny}}), expected) << call;
  }
}

TEST_P(EdgeCases, TheFirstPowerOfTheLargestNumberDoesNotOverflow) {
  const double largest = GetParam().largest();
  const auto results = evaluate(GetParam(), {{"pow(x, y)"}, {"powr(x, y)"}, {"pown(x, n)"}, {"rootn(x, n)"}},
                                {{.x = largest, .y = 1, .n = 1}});
  for (const std::vector<double>& result : results) EXPECT_EQ(result[0], largest);
}

// The specification allows an error in these, but programs truncate such results to integers.
TEST_P(EdgeCases, WholePowersAndTheirInversesAreExact) {
  const auto expect_exact = [](const std::string& call, int first_base, int last_base) {
    std::vector<Sample> samples;
    for (int base = first_base; base <= last_base; ++base) {
      double power = base;
      for (int n = 1; power < 1 / GetParam().epsilon(); ++n) {
        samples.push_back({.x = static_cast<double>(base), .y = static_cast<double>(n), .z = power, .n = n});
        power *= base;
      }
    }
    const std::vector<double> holds = values_of({call, 1, true}, samples);
    for (size_t i = 0; i < samples.size(); ++i) EXPECT_EQ(holds[i], 1) << call << " at " << describe(samples[i]);
  };
  expect_exact("pow(x, y) == z && pown(x, n) == z", 2, 40);
  expect_exact("n != 3 || cbrt(z) == x", 2, 40);
  expect_exact("exp2(y) == z && log2(z) == y", 2, 2);
  expect_exact("exp10(y) == z && log10(z) == y", 10, 10);
  expect_exact("rsqrt(z) == exp2(-y)", 4, 4);
}

TEST_P(EdgeCases, TheDiagonalIsExact) {
  const auto results = evaluate(GetParam(), {{"atan(x)"}, {"atan2(y, y)"}, {"tanpi(x / 4)"}}, {{.x = 1, .y = 7}});
  EXPECT_EQ(results[0][0], GetParam().nearest(std::numbers::pi / 4));
  EXPECT_EQ(results[1][0], GetParam().nearest(std::numbers::pi / 4));
  EXPECT_EQ(results[2][0], 1);
}

TEST_P(EdgeCases, NanIsQuietAndCarriesItsCode) {
  const std::string bits = GetParam() == kHalf ? "ushort" : GetParam() == kFloat ? "uint" : "ulong";
  const std::string result = "as_" + bits + "(nan((" + bits + ")n))";
  const std::string quiet_bit = result + " >> " + std::to_string(GetParam().digits - 2) + " & 1";
  const auto results =
      evaluate(GetParam(), {{"nan((" + bits + "4)n.s0)", 4}, {quiet_bit, 1, true}, {result + " & 255", 1, true}},
               {{.n = 0}, {.n = 42}, {.n = -1}});
  for (const double value : results[0]) EXPECT_TRUE(std::isnan(value));
  EXPECT_EQ(results[1], (std::vector<double>{1, 1, 1}));
  EXPECT_EQ(results[2], (std::vector<double>{0, 42, 255}));
}

TEST_P(EdgeCases, FmaxAndFminIgnoreASignallingNan) {
  const std::string signalling = GetParam() == kHalf    ? "as_half((ushort)(0x7c00 + n))"
                                 : GetParam() == kFloat ? "as_float(0x7f800000 + n)"
                                                        : "as_double((0x7ffL << 52) + n)";
  const auto results = evaluate(GetParam(),
                                {{"fmax(x, " + signalling + ")"},
                                 {"fmax(" + signalling + ", x)"},
                                 {"fmin(x, " + signalling + ")"},
                                 {"fmin(" + signalling + ", x)"}},
                                {{.x = 3, .n = 1}});
  for (const std::vector<double>& result : results) EXPECT_EQ(result[0], 3);
}

TEST_P(EdgeCases, MixBlendsLinearly) {
  EXPECT_EQ(values_of({"mix(x, y, z)", 4}, {{2, 10, 0}, {2, 10, 0.25}, {2, -10, 0.5}, {2, 10, 1}}),
            (std::vector<double>{2, 4, -4, 10}));
}

TEST_P(EdgeCases, SmoothstepIsAHermiteCurveBetweenItsEdges) {
  EXPECT_EQ(
      values_of({"smoothstep(y, z, x)", 8}, {{-9, 1, 5}, {1, 1, 5}, {2, 1, 5}, {3, 1, 5}, {5, 1, 5}, {INFINITY, 1, 5}}),
      (std::vector<double>{0, 0, 0.15625, 0.5, 1, 1}));
}

TEST_P(EdgeCases, BlendsSpanTheWholeRangeOfHalf) {
  const double top = kHalf.largest();
  EXPECT_EQ(values_of({"mix(x, y, z)"}, {{-top, top, 0.75}})[0], top / 2);
  EXPECT_EQ(values_of({"smoothstep(y, z, x)"}, {{0, -top, top}})[0], 0.5);
}

INSTANTIATE_TEST_SUITE_P(Maths, EdgeCases, testing::ValuesIn(kFormats), testing::PrintToStringParamName());

}  // namespace
}  // namespace refcl::test
