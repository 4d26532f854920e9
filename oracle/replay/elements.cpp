#include "oracle/replay/elements.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace refcl::oracle {

std::string_view ElementType::name() const {
  constexpr std::array<std::array<std::string_view, 4>, 3> kNames = {
      {{"uchar", "ushort", "uint", "ulong"}, {"char", "short", "int", "long"}, {"", "half", "float", "double"}}};
  return kNames[static_cast<std::size_t>(kind)][std::countr_zero(size)];
}

long double ElementType::value(std::uint64_t bits) const {
  if (kind == Kind::unsigned_integer) return bits;
  if (kind == Kind::signed_integer) return static_cast<long double>(rank(bits)) - sign();
  if (size == 2) return static_cast<float>(std::bit_cast<_Float16>(static_cast<std::uint16_t>(bits)));
  return size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
}

std::uint64_t ElementType::bits_of(long double value) const {
  if (!is_real()) {
    const long double rank = value + (kind == Kind::signed_integer ? sign() : 0);
    return bits_of_rank(static_cast<std::uint64_t>(std::clamp<long double>(std::round(rank), 0, highest_rank())));
  }
  if (size == 2) return std::bit_cast<std::uint16_t>(static_cast<_Float16>(static_cast<float>(value)));
  return size == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                   : std::bit_cast<std::uint64_t>(static_cast<double>(value));
}

std::string ElementType::text(std::uint64_t bits) const {
  if (kind == Kind::unsigned_integer) return std::to_string(bits);
  if (kind == Kind::signed_integer) return std::to_string(static_cast<std::int64_t>(value(bits)));
  return size == 8 ? fmt::format("{}", static_cast<double>(value(bits)))
                   : fmt::format("{}", static_cast<float>(value(bits)));
}

}  // namespace refcl::oracle
