// The scalars that results are compared as.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace refcl::oracle {

struct ElementType {
  enum class Kind { unsigned_integer, signed_integer, real };

  Kind kind = Kind::unsigned_integer;
  unsigned size = 1;

  bool is_real() const { return kind == Kind::real; }
  bool operator==(const ElementType&) const = default;

  // "float"
  std::string_view name() const;

  std::uint64_t bits_at(std::string_view bytes, std::size_t index) const {
    std::uint64_t bits = 0;
    const char* at = bytes.data() + index * size;
    switch (size) {
      case 1: std::memcpy(&bits, at, 1); break;
      case 2: std::memcpy(&bits, at, 2); break;
      case 4: std::memcpy(&bits, at, 4); break;
      default: std::memcpy(&bits, at, 8);
    }
    return bits;
  }

  void set_bits_at(std::string& bytes, std::size_t index, std::uint64_t bits) const {
    char* at = &bytes[index * size];
    switch (size) {
      case 1: std::memcpy(at, &bits, 1); break;
      case 2: std::memcpy(at, &bits, 2); break;
      case 4: std::memcpy(at, &bits, 4); break;
      default: std::memcpy(at, &bits, 8);
    }
  }

  // The first element from `index` on that is not the same in both, or else the number of whole elements.
  std::size_t next_difference(std::string_view one, std::string_view other, std::size_t index) const {
    constexpr std::size_t kStretch = 256;
    const unsigned shift = std::countr_zero(size);
    const std::size_t count = one.size() >> shift;
    while (index < count && bits_at(one, index) == bits_at(other, index)) {
      std::size_t at = ++index << shift;
      while (at % kStretch == 0 && at + kStretch <= one.size() && std::memcmp(&one[at], &other[at], kStretch) == 0)
        at += kStretch;
      index = at >> shift;
    }
    return index;
  }

  // Numbers the values in ascending order, so that neighbours are one ULP apart. The NaNs are at both ends.
  std::uint64_t rank(std::uint64_t bits) const {
    if (kind == Kind::unsigned_integer) return bits;
    return is_real() && (bits & sign()) != 0 ? ~bits & highest_rank() : bits ^ sign();
  }
  std::uint64_t bits_of_rank(std::uint64_t rank) const {
    if (kind == Kind::unsigned_integer) return rank;
    return is_real() && (rank & sign()) == 0 ? ~rank & highest_rank() : rank ^ sign();
  }
  std::uint64_t highest_rank() const { return sign() | (sign() - 1); }

  long double value(std::uint64_t bits) const;
  // Of the value that is nearest.
  std::uint64_t bits_of(long double value) const;
  bool is_nan(std::uint64_t bits) const {
    const std::uint64_t infinity = size == 2 ? 0x7c00 : size == 4 ? 0x7f800000 : 0x7ff0000000000000;
    return is_real() && (bits & ~sign()) > infinity;
  }

  // With the digits that tell it from its neighbours.
  std::string text(std::uint64_t bits) const;

 private:
  std::uint64_t sign() const { return std::uint64_t{1} << (8 * size - 1); }
};

}  // namespace refcl::oracle
