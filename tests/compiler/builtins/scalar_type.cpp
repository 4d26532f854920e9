#include "tests/compiler/builtins/scalar_type.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <random>

namespace refcl::test {
namespace {

int max_exponent(const ScalarType& type) { return (1 << (type.bits - type.precision - 1)) - 1; }

}  // namespace

Value round_to_integer(Value value, Rounding rounding) {
  switch (rounding) {
    case Rounding::toward_zero: return std::trunc(value);
    case Rounding::toward_positive: return std::ceil(value);
    case Rounding::toward_negative: return std::floor(value);
    default: return std::nearbyint(value);
  }
}

ScalarType ScalarType::integer(bool with_sign) const {
  return *std::ranges::find_if(
      kIntegerTypes, [&](const ScalarType& type) { return type.bits == bits && type.is_signed == with_sign; });
}

Value ScalarType::lowest() const {
  if (is_float()) return -highest();
  return is_signed ? -highest() - 1 : 0;
}

Value ScalarType::highest() const {
  if (is_float()) return std::ldexp(2 - std::ldexp(1.0L, 1 - precision), max_exponent(*this));
  return UINT64_MAX >> (64 - bits + is_signed);
}

Value ScalarType::smallest_normal() const { return std::ldexp(1.0L, 1 - max_exponent(*this)); }

Value ScalarType::from_bits(std::uint64_t pattern) const {
  if (!is_float()) {
    const int spare = 64 - bits;
    if (is_signed) return static_cast<std::int64_t>(pattern << spare) >> spare;
    return pattern << spare >> spare;
  }
  if (bits == 16) return static_cast<float>(std::bit_cast<_Float16>(static_cast<std::uint16_t>(pattern)));
  if (bits == 32) return std::bit_cast<float>(static_cast<std::uint32_t>(pattern));
  return std::bit_cast<double>(pattern);
}

std::uint64_t ScalarType::to_bits(Value value) const {
  if (!is_float()) return static_cast<std::uint64_t>(static_cast<__int128>(value)) & (UINT64_MAX >> (64 - bits));
  if (bits == 16) return std::bit_cast<std::uint16_t>(static_cast<_Float16>(static_cast<float>(value)));
  if (bits == 32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return std::bit_cast<std::uint64_t>(static_cast<double>(value));
}

Value ScalarType::saturate(Value value) const {
  return std::isnan(value) || value == 0 ? 0 : std::clamp(value, lowest(), highest());
}

Value ScalarType::round(Value value, Rounding rounding) const {
  if (!std::isfinite(value) || value == 0) return value;
  const int last_place = std::max(std::ilogb(value), 1 - max_exponent(*this)) - (precision - 1);
  const Value rounded = std::ldexp(round_to_integer(std::ldexp(value, -last_place), rounding), last_place);
  if (std::abs(rounded) <= highest()) return rounded;
  const Rounding outward = value < 0 ? Rounding::toward_negative : Rounding::toward_positive;
  return std::copysign(rounding == Rounding::nearest_even || rounding == outward ? HUGE_VALL : highest(), value);
}

Bytes ScalarType::encode(const Values& values) const {
  Bytes bytes(values.size() * size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::uint64_t pattern = to_bits(values[i]);
    std::memcpy(&bytes[i * size()], &pattern, size());
  }
  return bytes;
}

Values ScalarType::decode(const Bytes& bytes) const {
  Values values(bytes.size() / size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::uint64_t pattern = 0;
    std::memcpy(&pattern, &bytes[i * size()], size());
    values[i] = from_bits(pattern);
  }
  return values;
}

Values ScalarType::edges() const {
  if (!is_float()) return {0, 1, 2, wrap(-1), lowest(), lowest() + 1, highest() - 1, highest()};
  const Value largest_denormal = smallest_normal() - from_bits(1);
  Values values;
  for (const Value magnitude :
       Values{0, from_bits(1), largest_denormal, smallest_normal(), 1, highest(), INFINITY, NAN}) {
    values.insert(values.end(), {magnitude, -magnitude});
  }
  return values;
}

Values ScalarType::random(std::size_t count, unsigned seed) const {
  std::mt19937_64 generator(seed);
  Values values(count);
  for (Value& value : values) {
    const auto pattern = static_cast<std::int64_t>(generator());
    const bool shorten = !is_float() && generator() % 2 == 0;
    value = from_bits(shorten ? pattern >> (63 - generator() % bits) : pattern);
  }
  return values;
}

bool same(Value a, Value b) { return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b); }

std::string difference(const Values& actual, const Values& expected) {
  if (actual.size() != expected.size()) return fmt::format("{} elements, not {}", actual.size(), expected.size());
  const auto [got, wanted] = std::ranges::mismatch(actual, expected, same);
  if (got == actual.end()) return {};
  return fmt::format("element {} is {:.21g}, not {:.21g}", got - actual.begin(), *got, *wanted);
}

}  // namespace refcl::test
