// The relational functions, whose scalar and vector forms differ in what counts as true.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>

#include "tests/compiler/builtins/elementwise.hpp"
#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

TEST(RelationalFunctions, TrueIsOneInAScalarAndAllOnesInAVector) {
  std::size_t turn = 0;
  for (const ScalarType& type : kFloatTypes) {
    std::vector<Call> calls;
    const auto add = [&](const char* expression, const std::function<bool(Value, Value)>& holds) {
      calls.push_back({expression, kInt, [=](Value x, Value y, Value) { return holds(x, y) ? 1 : 0; }, Call::scalar});
      calls.push_back({expression, type.integer(true), [=](Value x, Value y, Value) { return holds(x, y) ? -1 : 0; },
                       Call::vector});
    };
    add("isequal(x, y)", std::equal_to());
    add("isnotequal(x, y)", std::not_equal_to());
    add("isgreater(x, y)", std::greater());
    add("isgreaterequal(x, y)", std::greater_equal());
    add("isless(x, y)", std::less());
    add("islessequal(x, y)", std::less_equal());
    add("islessgreater(x, y)", [](Value x, Value y) { return std::islessgreater(x, y); });
    add("isordered(x, y)", [](Value x, Value y) { return !std::isunordered(x, y); });
    add("isunordered(x, y)", [](Value x, Value y) { return std::isunordered(x, y); });
    add("isnan(x)", [](Value x, Value) { return std::isnan(x); });
    add("isinf(x)", [](Value x, Value) { return std::isinf(x); });
    add("isfinite(x)", [](Value x, Value) { return std::isfinite(x); });
    add("isnormal(x)", [&](Value x, Value) { return std::isfinite(x) && std::abs(x) >= type.smallest_normal(); });
    add("signbit(x)", [](Value x, Value) { return std::signbit(x); });
    expect_elementwise(three_operands(type), calls, turn++);
  }
}

TEST(RelationalFunctions, SelectTestsAWholeScalarButOnlyTheTopBitsOfAVector) {
  for (const ScalarType& type : kAllTypes) {
    const auto by_value = [&](Value x, Value y, Value z) { return type.to_bits(z) != 0 ? y : x; };
    const auto by_top_bit = [&](Value x, Value y, Value z) { return type.to_bits(z) >> (type.bits - 1) ? y : x; };
    const auto by_bits = [&](Value x, Value y, Value z) {
      return type.from_bits(type.to_bits(x) ^ ((type.to_bits(x) ^ type.to_bits(y)) & type.to_bits(z)));
    };
    std::vector<Call> calls = {{"bitselect(x, y, z)", type, by_bits}};
    for (const bool with_sign : {true, false}) {
      const std::string expression = fmt::format("select(x, y, as_{}#(z))", type.integer(with_sign).name);
      calls.push_back({expression, type, by_value, Call::scalar});
      calls.push_back({expression, type, by_top_bit, Call::vector});
    }
    expect_elementwise(three_operands(type), calls, type.size() + type.is_signed);
  }
}

TEST(RelationalFunctions, AnyAndAllLookAtTheTopBitOfEachElement) {
  // Element k is negative if bit k of the pattern is set, and otherwise has every other bit set.
  const char* source = R"(
    #define VOTES(T, LANES) votes = votes << 2 | any(SIGNS(T) LANES) << 1 | all(SIGNS(T) LANES);
    #define SIGNS(T) (convert_##T##16(negative) ^ (T)((1UL << (8 * sizeof(T) - 1)) - 1))
    #define SIZES(T) VOTES(T, .s0) VOTES(T, .s01) VOTES(T, .s012) VOTES(T, .lo.lo) VOTES(T, .lo) VOTES(T, )
    kernel void vote(global const int* patterns, global ulong* out) {
      const int16 place = (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
      const int16 negative = -((int16)patterns[get_global_id(0)] >> place & 1);
      ulong votes = 0;
      SIZES(char) SIZES(short) SIZES(int) SIZES(long)
      out[get_global_id(0)] = votes;
    })";
  std::vector<cl_int> patterns = {0, 0xFFFF};
  for (int k = 0; k < 16; ++k) patterns.insert(patterns.end(), {1 << k, 0xFFFF ^ 1 << k});
  std::vector<cl_ulong> out(patterns.size());
  Program(source).run("vote", {{patterns.size()}}, patterns, out);

  for (std::size_t i = 0; i < patterns.size(); ++i) {
    cl_ulong expected = 0;
    for (int type = 0; type < 4; ++type) {
      for (const int size : {1, 2, 3, 4, 8, 16}) {
        const int every = (1 << size) - 1, negative = patterns[i] & every;
        expected = expected << 2 | (negative != 0) << 1 | (negative == every);
      }
    }
    EXPECT_EQ(out[i], expected) << "pattern " << patterns[i];
  }
}

}  // namespace
}  // namespace refcl::test
