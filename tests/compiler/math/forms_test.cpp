// Checks that the other ways to call a function give the bits of the plain one.
#include <gtest/gtest.h>

#include <string>

#include "tests/compiler/math/evaluation.hpp"

namespace refcl::test {
namespace {

class Forms : public testing::TestWithParam<Format> {
 protected:
  // Values that differ in every argument and lane.
  static std::vector<Sample> samples() {
    RandomValues random(GetParam());
    std::vector<Sample> samples(480);
    for (Sample& sample : samples) sample = {random.any(), random.any(), random.any(), random.integer(-20, 20)};
    return samples;
  }

  static void expect_same(const std::vector<Expression>& expressions, const std::vector<Expression>& expected,
                          const std::string& options = "-cl-std=CL3.0") {
    const std::vector<Sample> arguments = samples();
    const auto results = evaluate(GetParam(), expressions, arguments, options);
    const auto expected_results = evaluate(GetParam(), expected, arguments);
    for (size_t index = 0; index < expressions.size(); ++index) {
      for (size_t i = 0; i < arguments.size(); ++i) {
        ASSERT_TRUE(same(results[index][i], expected_results[index][i]))
            << expressions[index].text << " in " << expressions[index].lanes << " lanes at " << describe(arguments[i]);
      }
    }
  }

  // Compares both results of each function that has two with those that it gives through a private pointer.
  static void expect_same_through(const std::string& space, const std::string& slot, const std::string& options) {
    std::vector<Expression> expressions;
    std::vector<Expression> expected;
    const auto add = [&](const std::string& call, bool second_is_int, int lanes) {
      const std::string pointer = "(" + space + (second_is_int ? " intn*)" : " gentype*)") + slot;
      const std::string variable = second_is_int ? "second_int" : "second";
      expressions.push_back({call + pointer + ")", lanes});
      expressions.push_back({call + pointer + "), *" + pointer, lanes, second_is_int});
      expected.push_back({call + "&" + variable + ")", lanes});
      expected.push_back({call + "&" + variable + "), " + variable, lanes, second_is_int});
    };
    for (const int lanes : {1, 3}) {
      for (const char* call : {"fract(x, ", "modf(x, ", "sincos(x, "}) add(call, false, lanes);
      for (const char* call : {"frexp(x, ", "lgamma_r(x, ", "remquo(x, y, "}) add(call, true, lanes);
    }
    expect_same(expressions, expected, options);
  }
};

TEST_P(Forms, SecondResultsGoToGlobalMemory) { expect_same_through("global", "global_slot", "-cl-std=CL1.2"); }

TEST_P(Forms, SecondResultsGoToLocalMemory) { expect_same_through("local", "local_slot", "-cl-std=CL1.2"); }

TEST_P(Forms, SecondResultsGoThroughGenericPointers) { expect_same_through("generic", "local_slot", "-cl-std=CL2.0"); }

TEST_P(Forms, AScalarArgumentServesEveryLane) {
  std::vector<Expression> expressions;
  std::vector<Expression> expected;
  for (const int lanes : {3, 16}) {
    for (const auto& [with_scalars, with_vectors] : {
             std::pair{"fmax(x, y.s1)", "fmax(x, (gentype)y.s1)"},
             {"fmin(x, y.s1)", "fmin(x, (gentype)y.s1)"},
             {"ldexp(x, n.s1)", "ldexp(x, (intn)n.s1)"},
             {"max(x, y.s1)", "max(x, (gentype)y.s1)"},
             {"min(x, y.s1)", "min(x, (gentype)y.s1)"},
             {"clamp(x, y.s1, z.s1)", "clamp(x, (gentype)y.s1, (gentype)z.s1)"},
             {"mix(x, y, z.s1)", "mix(x, y, (gentype)z.s1)"},
             {"step(y.s1, x)", "step((gentype)y.s1, x)"},
             {"smoothstep(y.s1, z.s1, x)", "smoothstep((gentype)y.s1, (gentype)z.s1, x)"},
         }) {
      expressions.push_back({with_scalars, lanes});
      expected.push_back({with_vectors, lanes});
    }
  }
  expect_same(expressions, expected);
}

TEST_P(Forms, RelaxedMathsOptionsChangeNoResult) {
  const std::vector<Expression> expressions = {{"sin(x)"}, {"exp(x)"},     {"pow(x, y)"},    {"rsqrt(x)"},
                                               {"x / y"},  {"fmax(x, y)"}, {"mad(x, y, z)"}, {"normalize(x)", 4}};
  expect_same(expressions, expressions, "-cl-fast-relaxed-math -cl-denorms-are-zero");
}

INSTANTIATE_TEST_SUITE_P(Maths, Forms, testing::ValuesIn(kFormats), testing::PrintToStringParamName());

}  // namespace
}  // namespace refcl::test
