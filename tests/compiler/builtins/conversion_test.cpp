// Explicit conversions between all pairs of types, against exact rounding on the host.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>

#include "tests/compiler/builtins/elementwise.hpp"

namespace refcl::test {
namespace {

// The type's values at and next to every point where some destination's range ends or its rounding turns.
Values hard_values(const ScalarType& type) {
  Values points = {0.5, 1.5, 2.5};
  for (const int exponent : {7, 8, 11, 12, 15, 16, 24, 25, 31, 32, 53, 54, 62, 63, 64}) {
    const Value power = std::ldexp(1.0L, exponent);
    points.insert(points.end(), {power - 1, power - 0.5, power, power + 0.5});
    for (const ScalarType& to : kFloatTypes) {
      const Value tie = std::ldexp(power, -to.precision);
      points.insert(points.end(), {power - tie / 2, power + tie, power + 3 * tie});
    }
  }
  for (const ScalarType& to : {kHalf, kFloat}) {
    const Value least = to.from_bits(1), top_step = to.highest() - to.from_bits(to.to_bits(to.highest()) - 1);
    points.insert(points.end(), {least / 2, least, 1.5 * least, to.smallest_normal() - least / 2, to.highest(),
                                 to.highest() + top_step / 2, to.highest() + top_step});
  }
  Values values = type.edges();
  for (const Value point : points) {
    if (point > type.highest()) continue;
    for (const Value signed_point : {point, -point}) {
      const std::uint64_t bits = type.to_bits(type.is_float() ? type.round(signed_point) : signed_point);
      values.insert(values.end(), {type.from_bits(bits - 1), type.from_bits(bits), type.from_bits(bits + 1)});
    }
  }
  const Values random = type.random(200, 1);
  values.insert(values.end(), random.begin(), random.end());
  return values;
}

std::vector<RoundingMode> modes_with_default(Rounding rounding) {
  std::vector<RoundingMode> modes(kRoundingModes.begin(), kRoundingModes.end());
  modes.push_back({"", rounding});
  return modes;
}

TEST(Conversions, IntegersWrapOrSaturate) {
  std::size_t turn = 0;
  for (const ScalarType& from : kIntegerTypes) {
    std::vector<Call> calls;
    for (const ScalarType& to : kIntegerTypes) {
      const char* ignored = modes_with_default({})[turn++ % 5].suffix;
      calls.push_back({fmt::format("convert_{}#{}(x)", to.name, ignored), to,
                       [&](Value x, Value, Value) { return to.wrap(static_cast<__int128>(x)); }});
      calls.push_back({fmt::format("convert_{}#_sat{}(x)", to.name, ignored), to,
                       [&](Value x, Value, Value) { return to.saturate(x); }});
    }
    expect_elementwise({{from, hard_values(from)}}, calls, turn);
  }
}

// That they saturate without `_sat` too is refcl's choice.
TEST(Conversions, FloatsRoundAndThenSaturateToIntegers) {
  std::size_t turn = 0;
  for (const ScalarType& from : kFloatTypes) {
    std::vector<Call> calls;
    for (const RoundingMode mode : modes_with_default(Rounding::toward_zero)) {
      for (const ScalarType& to : kIntegerTypes) {
        calls.push_back({fmt::format("convert_{}#{}{}(x)", to.name, turn++ % 3 == 0 ? "" : "_sat", mode.suffix), to,
                         [=](Value x, Value, Value) { return to.saturate(round_to_integer(x, mode.rounding)); }});
      }
    }
    expect_elementwise({{from, hard_values(from)}}, calls, turn++);
  }
}

TEST(Conversions, RoundOnceToFloatsInEveryMode) {
  std::size_t turn = 0;
  for (const ScalarType& from : kAllTypes) {
    std::vector<Call> calls;
    for (const RoundingMode mode : modes_with_default(Rounding::nearest_even)) {
      for (const ScalarType& to : kFloatTypes) {
        calls.push_back({fmt::format("convert_{}#{}(x)", to.name, mode.suffix), to,
                         [=](Value x, Value, Value) { return to.round(x, mode.rounding); }});
      }
    }
    expect_elementwise({{from, hard_values(from)}}, calls, turn++);
  }
}

// A code generator may be tempted to go through float, which rounds twice, at any one vector size.
TEST(Conversions, DoubleToHalfRoundsOnceAtEverySize) {
  const Call call{"convert_half#(x)", kHalf, [](Value x, Value, Value) { return kHalf.round(x); }, Call::vector};
  expect_elementwise({{kDouble, hard_values(kDouble)}}, std::vector(kVectorSizes.size(), call), 0);
}

}  // namespace
}  // namespace refcl::test
