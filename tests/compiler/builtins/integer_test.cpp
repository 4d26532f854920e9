// The integer functions against exact arithmetic on the host.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "tests/compiler/builtins/elementwise.hpp"

namespace refcl::test {
namespace {

using Wide = __int128;

// The low 128 bits of the exact product.
unsigned __int128 product(Wide x, Wide y) {
  return static_cast<unsigned __int128>(x) * static_cast<unsigned __int128>(y);
}

Value saturated_product_sum(const ScalarType& type, Wide x, Wide y, Wide z) {
  Wide result = 0;
  if (__builtin_mul_overflow(x, y, &result) || __builtin_add_overflow(result, z, &result)) return type.highest();
  return type.saturate(static_cast<Value>(result));
}

template <class Reference>
Call call(std::string expression, const ScalarType& result, Reference reference, Call::Forms forms = Call::both) {
  const auto wrapped = [=](Value x, Value y, Value z) {
    return result.wrap(static_cast<Wide>(reference(static_cast<Wide>(x), static_cast<Wide>(y), static_cast<Wide>(z))));
  };
  return {std::move(expression), result, wrapped, forms};
}

std::vector<Call> calls_on(const ScalarType& t) {
  const ScalarType u = t.integer(false);
  const auto bits = [=](Wide x) { return u.to_bits(u.wrap(x)); };
  const auto saturate = [=](Wide x) { return t.saturate(static_cast<Value>(x)); };
  const auto rotate = [=](Wide x, Wide count, Wide) {
    const unsigned __int128 shifted = static_cast<unsigned __int128>(bits(x)) << bits(count) % t.bits;
    return shifted | shifted >> t.bits;
  };
  const std::string five = fmt::format("({})5", t.name);
  std::vector<Call> calls = {
      call("abs(x)", u, [](Wide x, Wide, Wide) { return std::max(x, -x); }),
      call("abs_diff(x, y)", u, [](Wide x, Wide y, Wide) { return std::max(x - y, y - x); }),
      call("add_sat(x, y)", t, [=](Wide x, Wide y, Wide) { return saturate(x + y); }),
      call("sub_sat(x, y)", t, [=](Wide x, Wide y, Wide) { return saturate(x - y); }),
      call("hadd(x, y)", t, [](Wide x, Wide y, Wide) { return (x + y) >> 1; }),
      call("rhadd(x, y)", t, [](Wide x, Wide y, Wide) { return (x + y + 1) >> 1; }),
      call("min(x, y)", t, [](Wide x, Wide y, Wide) { return std::min(x, y); }),
      call("max(x, y)", t, [](Wide x, Wide y, Wide) { return std::max(x, y); }),
      call("clamp(x, min(y, z), z)", t, [](Wide x, Wide y, Wide z) { return std::clamp(x, std::min(y, z), z); }),
      call(
          "min(x, " + five + ")", t, [](Wide x, Wide, Wide) { return std::min<Wide>(x, 5); }, Call::vector),
      call(
          "max(x, " + five + ")", t, [](Wide x, Wide, Wide) { return std::max<Wide>(x, 5); }, Call::vector),
      call(
          fmt::format("clamp(x, ({0})5, ({0})99)", t.name), t,
          [](Wide x, Wide, Wide) { return std::clamp<Wide>(x, 5, 99); }, Call::vector),
      call("clz(x)", t, [=](Wide x, Wide, Wide) { return t.bits - std::bit_width(bits(x)); }),
      call("ctz(x)", t, [=](Wide x, Wide, Wide) { return std::min(t.bits, std::countr_zero(bits(x))); }),
      call("popcount(x)", t, [=](Wide x, Wide, Wide) { return std::popcount(bits(x)); }),
      call("rotate(x, y)", t, rotate),
      call("mul_hi(x, y)", t, [=](Wide x, Wide y, Wide) { return product(x, y) >> t.bits; }),
      call("mad_hi(x, y, z)", t, [=](Wide x, Wide y, Wide z) { return (product(x, y) >> t.bits) + z; }),
      call("mad_sat(x, y, z)", t, [=](Wide x, Wide y, Wide z) { return saturated_product_sum(t, x, y, z); }),
  };
  if (t.bits < 64) {
    const ScalarType wider = ScalarType{"", 2 * t.bits, true}.integer(t.is_signed);
    calls.push_back(call(fmt::format("upsample(x, as_{}#(y))", u.name), wider,
                         [=](Wide x, Wide y, Wide) { return x << t.bits | bits(y); }));
  }
  if (t.bits == 32) {  // beyond 24 bits, the low bits of the whole product are refcl's choice
    calls.push_back(call("mul24(x, y)", t, [](Wide x, Wide y, Wide) { return x * y; }));
    calls.push_back(call("mad24(x, y, z)", t, [](Wide x, Wide y, Wide z) { return x * y + z; }));
  }
  return calls;
}

TEST(IntegerFunctions, MatchExactArithmetic) {
  std::size_t turn = 0;
  for (const ScalarType& type : kIntegerTypes) expect_elementwise(three_operands(type), calls_on(type), turn++);
}

}  // namespace
}  // namespace refcl::test
