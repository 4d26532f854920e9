// Checks every component-wise function against MPFR, and its vector forms against its scalar form.
#include <gtest/gtest.h>

#include <cmath>

#include "tests/compiler/math/evaluation.hpp"
#include "tests/compiler/math/functions.hpp"

namespace refcl::test {
namespace {

struct Case {
  Function function;
  Format format;
};

std::ostream& operator<<(std::ostream& stream, const Case& c) { return stream << c.function.name << '_' << c.format; }

std::vector<Case> all_cases() {
  std::vector<Case> cases;
  for (const Function& function : functions()) {
    for (const Format& format : kFormats) {
      if (function.bounds[format]) cases.push_back({function, format});
    }
  }
  return cases;
}

// "Edge Case Behavior" allows no error in the results that it or C99 prescribes. All those that are not zero, infinite
// or NaN are multiples of 1/4 up to 1, at an argument that is zero, one or infinite.
bool is_prescribed(const Function& function, const Sample& sample, mpfr_ptr exact) {
  const auto is_edge = [](double value) { return value == 0 || std::fabs(value) == 1 || std::isinf(value); };
  const bool at_edge = is_edge(sample.x) || (function.takes == Takes::kXY && is_edge(sample.y)) ||
                       (function.takes == Takes::kXN && sample.n == 0);
  Real quarters;
  mpfr_mul_ui(quarters, exact, 4, MPFR_RNDN);
  return at_edge && mpfr_integer_p(quarters) != 0 && mpfr_cmpabs_ui(quarters, 4) <= 0;
}

struct Verdict {
  double error = 0;  // infinite if the result is wrong whatever the bound
  double expected = 0;
};

Verdict judge(const Case& c, const Sample& sample, double result) {
  const bool must_be_exact = c.function.bounds[c.format] == 0;
  const bool may_cancel = must_be_exact && c.function.name != "sqrt" && !c.function.gives_int;
  Real exact(0, may_cancel ? Real::kExact : 2 * kDouble.digits + 8);
  Arguments arguments{c.format, sample, Real(sample.x), Real(sample.y), Real(sample.z)};
  c.function.reference(exact, arguments);
  const double expected = (c.function.gives_int ? kDouble : c.format).nearest(exact);
  if (must_be_exact || is_prescribed(c.function, sample, exact)) {
    return {same(result, expected) ? 0 : INFINITY, expected};
  }
  // The specification sets no bound for lgamma. Beside its zeros on the negative axis, refcl's is an absolute one.
  if (c.function.name.starts_with("lgamma") && c.format == kDouble && sample.x < -2 && std::fabs(expected) < 1) {
    return {std::isnan(result) ? INFINITY : std::fabs(result - expected) / c.format.epsilon(), expected};
  }
  return {c.format.error(result, exact), expected};
}

class Accuracy : public testing::TestWithParam<Case> {};

TEST_P(Accuracy, IsWithinItsBoundWithTheSameBitsAtEverySize) {
  const auto& [function, format] = GetParam();
  const std::vector<Sample> samples = samples_for(function.takes, format);
  std::vector<Expression> forms;
  for (const int lanes : {1, 2, 3, 4, 8, 16}) forms.push_back({function.call(), lanes, function.gives_int});
  const std::vector<std::vector<double>> results = evaluate(format, forms, samples);

  double worst = 0;
  int failures = 0;
  for (size_t i = 0; i < samples.size() && failures < 5; ++i) {
    const double result = results[0][i];
    const auto [error, expected] = judge(GetParam(), samples[i], result);
    worst = std::max(worst, error);
    if (error > *function.bounds[format]) {
      ++failures;
      ADD_FAILURE() << describe(samples[i]) << " gives " << hexadecimal(result) << ", which is " << error
                    << " ULP from " << hexadecimal(expected);
    }
    for (size_t form = 1; form < forms.size(); ++form) {
      ASSERT_TRUE(same(results[form][i], result))
          << describe(samples[i]) << " gives " << hexadecimal(results[form][i]) << " in " << forms[form].lanes
          << " lanes, and " << hexadecimal(result) << " alone";
    }
  }
  RecordProperty("worst_ulp", std::to_string(worst));
}

INSTANTIATE_TEST_SUITE_P(Maths, Accuracy, testing::ValuesIn(all_cases()), testing::PrintToStringParamName());

}  // namespace
}  // namespace refcl::test
