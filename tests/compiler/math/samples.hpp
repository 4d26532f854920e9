// The arguments that the maths functions are tried on: edge values, and random ones from a fixed seed.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "tests/compiler/math/format.hpp"

namespace refcl::test {

struct Sample {
  double x = 0;
  double y = 0;
  double z = 0;
  int n = 0;
};

std::string describe(const Sample& sample);

// Which members of a sample a function takes.
enum class Takes { kX, kXY, kXN, kXYZ };

// How many random samples a test takes: MATH_TEST_SAMPLES from the environment, or a number that keeps tests quick.
size_t random_sample_count();

std::vector<Sample> samples_for(Takes takes, const Format& format);

class RandomValues {
 public:
  explicit RandomValues(const Format& format) : format_(format) {}

  // A value of the format, drawn from one of several distributions that each stress another part of a function.
  double any();
  // A value of the format, of either sign, whose exponent is drawn evenly from the given ones.
  double with_exponent(int lowest, int highest);
  double between(double low, double high);
  int integer(int lowest, int highest);

 private:
  Format format_;
  std::mt19937_64 engine_{754};  // NOLINT(bugprone-random-generator-seed): a failure must repeat
};

}  // namespace refcl::test
