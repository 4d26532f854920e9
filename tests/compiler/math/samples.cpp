// Edge values and random distributions for each shape of function.
#include "tests/compiler/math/samples.hpp"

#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <numbers>

namespace refcl::test {
namespace {

using std::numbers::pi;

std::vector<double> with_both_signs(const Format& format, const std::vector<double>& magnitudes) {
  std::vector<double> values;
  for (const double magnitude : magnitudes) {
    values.push_back(format.nearest(magnitude));
    values.push_back(format.nearest(-magnitude));
  }
  return values;
}

std::vector<double> extremes(const Format& format) {
  return with_both_signs(format, {0, format.smallest(), 1, 1 + format.epsilon(), format.largest(), INFINITY, NAN});
}

// The values at which functions have special cases, to be tried in every pairing.
std::vector<double> edges(const Format& format) {
  const double epsilon = format.epsilon();
  const double normal = format.smallest_normal();
  std::vector<double> values =
      with_both_signs(format, {3 * format.smallest(), normal - format.smallest(), normal, 0.5, 1 - epsilon / 2, 1.5, 2,
                               2.5, 3, 1 / epsilon + 1, 2 / epsilon, format.largest() / 2});
  const std::vector<double> more = extremes(format);
  values.insert(values.end(), more.begin(), more.end());
  return values;
}

// The edges, and the surroundings of the points at which some function overflows, underflows or changes method.
std::vector<double> landmarks(const Format& format) {
  std::vector<double> points = {0.25, 0.5, 0.75, 4, 10, pi / 4, pi / 2, pi, 88, 709, 0x1p60, 0.5 / format.epsilon()};
  points.insert(points.end(),
                {20, std::numbers::sqrt2, std::numbers::sqrt2 - 1, 0x1p18, 0x1p36, 0x1p100, 0x1p-100, 0x1p-60});
  // Large numbers that lie very close to a multiple of pi / 2.
  points.insert(points.end(), {std::ldexp(16367173.0, 72), std::ldexp(6381956970095103.0, 797)});
  // Where tgamma is denormal beside a pole, and lgamma has nearly overflowed.
  points.insert(points.end(), {40, 179, 0x1.84dp121, 2.559e305});
  for (const double limit : {format.largest(), format.smallest_normal(), format.smallest()}) {
    points.insert(points.end(), {std::log(limit), std::log(limit) + std::numbers::ln2, std::log2(limit),
                                 std::log10(limit), std::sqrt(limit), 1 / limit});
  }
  std::vector<double> values = edges(format);
  for (const double point : with_both_signs(format, points)) {
    for (int steps = -2; steps <= 2; ++steps) {
      values.push_back(format.neighbour(point, steps));
    }
  }
  return values;
}

std::vector<Sample> edge_samples(Takes takes, const Format& format) {
  std::vector<Sample> samples;
  switch (takes) {
    case Takes::kX:
      for (const double x : landmarks(format)) samples.push_back({.x = x});
      break;
    case Takes::kXY:
      for (const double x : edges(format)) {
        for (const double y : edges(format)) samples.push_back({.x = x, .y = y});
      }
      break;
    case Takes::kXN:
      for (const double x : edges(format)) {
        for (const int n : {0, 1, 2, 3, format.max_exponent, 2 * format.max_exponent + format.digits, INT_MAX}) {
          samples.insert(samples.end(), {{.x = x, .n = n}, {.x = x, .n = -n}, {.x = x, .n = -n - 1}});
        }
      }
      break;
    case Takes::kXYZ:
      for (const double x : extremes(format)) {
        for (const double y : extremes(format)) {
          for (const double z : extremes(format)) samples.push_back({.x = x, .y = y, .z = z});
        }
      }
      break;
  }
  return samples;
}

// Independent arguments mostly overflow, or leave one of them without effect, so the others are often fitted to x.
Sample random_sample(const Format& format, RandomValues& random) {
  Sample sample{.x = random.any(), .y = random.any(), .z = random.any(), .n = random.integer(-40, 40)};
  const int range = format.max_exponent + format.digits;
  switch (random.integer(0, 4)) {
    case 0: {
      const double almost_overflowing = format.max_exponent + 1 - std::fabs(random.with_exponent(-format.digits, 0));
      const double exponent = random.integer(0, 3) == 0 ? almost_overflowing : random.between(-range, range);
      const double finite_power = exponent / std::log2(std::fabs(sample.x));
      sample.y = format.nearest(finite_power);
      sample.n = std::fabs(finite_power) < INT_MAX ? static_cast<int>(finite_power) : INT_MAX;
      break;
    }
    case 1:
      sample.y = format.nearest(sample.x * random.with_exponent(-8, 2));
      sample.n = random.integer(-2 * range, 2 * range);
      break;
    case 2: sample.z = format.neighbour(-sample.x * sample.y, random.integer(-2, 2)); break;
    default: break;
  }
  return sample;
}

}  // namespace

std::string describe(const Sample& sample) {
  return "x = " + hexadecimal(sample.x) + ", y = " + hexadecimal(sample.y) + ", z = " + hexadecimal(sample.z) +
         ", n = " + std::to_string(sample.n);
}

size_t random_sample_count() {
  const char* setting = std::getenv("MATH_TEST_SAMPLES");
  return setting != nullptr ? std::stoul(setting) : 1500;
}

std::vector<Sample> samples_for(Takes takes, const Format& format) {
  std::vector<Sample> samples = edge_samples(takes, format);
  const size_t count = random_sample_count();
  if (takes == Takes::kX && format == kHalf && count > UINT16_MAX) {
    for (int bits = 0; bits <= UINT16_MAX; ++bits) samples.push_back({.x = format.neighbour(0, bits)});
    return samples;
  }
  RandomValues random(format);
  for (size_t i = 0; i < count; ++i) samples.push_back(random_sample(format, random));
  return samples;
}

double RandomValues::any() {
  const int lowest = 2 - format_.max_exponent - format_.digits;
  switch (integer(0, 9)) {
    case 0:
    case 1: return with_exponent(lowest, format_.max_exponent);
    case 2: return with_exponent(lowest, lowest + format_.digits + 4);
    case 3: return with_exponent(format_.max_exponent - 4, format_.max_exponent);
    case 4: return with_exponent(-format_.digits, format_.digits);
    case 5: return format_.nearest(between(-1, 1) * (format_.max_exponent + format_.digits));
    case 6: return format_.nearest(1 + with_exponent(-format_.digits, -1));
    case 7: return format_.nearest(integer(-400, 400) / 2.0 + with_exponent(-format_.digits - 8, -2));
    default: return with_exponent(-3, 4);
  }
}

double RandomValues::with_exponent(int lowest, int highest) {
  const double fraction = (integer(0, 1) == 0 ? 1 : -1) * between(1, 2 - format_.epsilon());
  return format_.nearest(std::ldexp(fraction, integer(lowest, highest)));
}

double RandomValues::between(double low, double high) { return std::uniform_real_distribution(low, high)(engine_); }

int RandomValues::integer(int lowest, int highest) { return std::uniform_int_distribution(lowest, highest)(engine_); }

}  // namespace refcl::test
