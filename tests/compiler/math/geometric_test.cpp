// Checks the geometric functions against MPFR over each format's whole range, and at their edge cases.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "tests/compiler/math/evaluation.hpp"

namespace refcl::test {
namespace {

// Two vectors: one in the samples' x, and one in their y.
using Vectors = std::span<const Sample>;

void set_dot(mpfr_ptr result, Vectors vectors) {
  mpfr_set_zero(result, 1);
  for (const Sample& lane : vectors) mpfr_fma(result, Real(lane.x), Real(lane.y), result, MPFR_RNDN);
}

// With `y_weight` 0 this is the length of x, and with 1 its distance from y.
void set_length(mpfr_ptr result, Vectors vectors, double y_weight) {
  mpfr_set_zero(result, 1);
  for (const Sample& lane : vectors) {
    Real difference(lane.x);
    mpfr_sub_d(difference, difference, y_weight * lane.y, MPFR_RNDN);
    mpfr_hypot(result, result, difference, MPFR_RNDN);
  }
}

double largest_square(Vectors vectors) {
  double largest = 0;
  for (const Sample& lane : vectors) largest = std::max({largest, std::fabs(lane.x), std::fabs(lane.y)});
  return largest * largest;
}

class Geometric : public testing::TestWithParam<std::tuple<Format, int>> {
 protected:
  // Vectors whose largest components have exponents from `lowest` to `highest`.
  std::vector<Sample> random_vectors(int lowest, int highest) const {
    RandomValues random(format_);
    std::vector<Sample> samples;
    for (size_t i = 0; i < random_sample_count(); ++i) {
      const int top = random.integer(lowest, highest);
      const int bottom = top - (i % 4 == 0 ? format_.max_exponent : 2);
      samples.push_back({random.with_exponent(top, top), random.with_exponent(bottom, top)});
      for (int lane = 1; lane < lanes_; ++lane) {
        samples.push_back({random.with_exponent(bottom, top), random.with_exponent(bottom, top)});
      }
      std::swap(samples.back(), samples[samples.size() - random.integer(1, lanes_)]);
    }
    return samples;
  }

  Vectors vectors_around(const std::vector<Sample>& samples, size_t i) const {
    return Vectors(samples).subspan(i - i % lanes_, lanes_);
  }

  // The bounds are the tightest of the specification's for any format.
  void expect_accurate_lengths(const std::string& prefix, const std::vector<Sample>& samples) const {
    const auto results = evaluate(
        format_,
        {{prefix + "length(x)", lanes_}, {prefix + "distance(x, y)", lanes_}, {prefix + "normalize(x)", lanes_}},
        samples);
    const double slack = format_ == kHalf ? 0 : 2.5;
    for (size_t i = 0; i < samples.size(); ++i) {
      Real exact;
      set_length(exact, vectors_around(samples, i), 1);
      ASSERT_LE(format_.error(results[1][i], exact), slack + 2 * lanes_) << "distance at " << describe(samples[i]);
      set_length(exact, vectors_around(samples, i), 0);
      ASSERT_LE(format_.error(results[0][i], exact), slack + 0.25 + 0.5 * lanes_)
          << "length at " << describe(samples[i]);
      mpfr_d_div(exact, samples[i].x, exact, MPFR_RNDN);
      ASSERT_LE(format_.error(results[2][i], exact), (format_ == kHalf ? 1 : 2) + lanes_)
          << "normalize at " << describe(samples[i]);
    }
  }

  // Checks normalize on a vector that has `last` in its last lane and `others` in the rest.
  void expect_normalized(double others, double last, double expected_others, double expected_last) const {
    std::vector<Sample> vector(lanes_, {others});
    vector.back().x = last;
    const std::vector<double> result = evaluate(format_, {{"normalize(x)", lanes_}}, vector)[0];
    for (int lane = 0; lane < lanes_; ++lane) {
      EXPECT_PRED2(same, result[lane], lane == lanes_ - 1 ? expected_last : expected_others) << others << ", " << last;
    }
  }

  const Format format_ = std::get<0>(GetParam());
  const int lanes_ = std::get<1>(GetParam());
};

TEST_P(Geometric, LengthsNeitherOverflowNorUnderflow) {
  const int lowest = std::ilogb(format_.smallest());
  std::vector<Sample> samples = random_vectors(lowest, format_.max_exponent);
  samples.insert(samples.end(), lanes_, {format_.largest(), -format_.largest()});
  samples.insert(samples.end(), lanes_, {format_.smallest(), 0});
  expect_accurate_lengths("", samples);
  if (format_ == kFloat) expect_accurate_lengths("fast_", random_vectors(-30, 30));
}

TEST_P(Geometric, ProductsAreWithinTheirTolerance) {
  const std::vector<Sample> samples = random_vectors(-3, 5);
  std::vector<Expression> products = {{"dot(x, y)", lanes_}};
  if (lanes_ >= 3) products.push_back({"cross(x, y)", lanes_});
  const auto results = evaluate(format_, products, samples);
  for (size_t i = 0; i < samples.size(); ++i) {
    const Vectors vectors = vectors_around(samples, i);
    const double unit = largest_square(vectors) * format_.epsilon();
    Real exact;
    set_dot(exact, vectors);
    ASSERT_NEAR(results[0][i], mpfr_get_d(exact, MPFR_RNDN), (2 * lanes_ - 1) * unit);
    const size_t lane = i % lanes_;
    if (lane == 3) {
      ASSERT_PRED2(same, results[1][i], 0.0);
    } else if (lanes_ >= 3) {
      const Sample& next = vectors[(lane + 1) % 3];
      const Sample& last = vectors[(lane + 2) % 3];
      mpfr_fmms(exact, Real(next.x), Real(last.y), Real(last.x), Real(next.y), MPFR_RNDN);
      ASSERT_NEAR(results[1][i], mpfr_get_d(exact, MPFR_RNDN), 3 * unit);
    }
  }
}

TEST_P(Geometric, NormalizeKeepsZerosSpreadsNansAndFollowsInfinities) {
  expect_normalized(0.0, -0.0, 0.0, -0.0);
  expect_normalized(0, NAN, NAN, NAN);
  expect_normalized(HUGE_VAL, NAN, NAN, NAN);
  expect_normalized(-5, -HUGE_VAL, -0.0, -1);
  if (lanes_ == 4) expect_normalized(HUGE_VAL, -HUGE_VAL, 0.5, -0.5);
}

INSTANTIATE_TEST_SUITE_P(Maths, Geometric, testing::Combine(testing::ValuesIn(kFormats), testing::Range(1, 5)),
                         [](const auto& test) {
                           return std::get<0>(test.param).name + std::to_string(std::get<1>(test.param));
                         });

}  // namespace
}  // namespace refcl::test
