// Encoding, rounding and error measurement for half, float and double.
#include "tests/compiler/math/format.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>

namespace refcl::test {
namespace {

template <class T>
void store_as(double value, void* destination) {
  const auto narrow = static_cast<T>(value);
  std::memcpy(destination, &narrow, sizeof narrow);
}

template <class T>
double load_as(const void* source) {
  T narrow;
  std::memcpy(&narrow, source, sizeof narrow);
  return narrow;
}

// The exponent of the last place of the format's numbers around `exact`.
long last_place(const Format& format, mpfr_ptr exact) {
  const long lowest = 1 - format.max_exponent;
  const long exponent = mpfr_regular_p(exact) ? mpfr_get_exp(exact) - 1 : lowest;
  return std::clamp<long>(exponent, lowest, format.max_exponent) - (format.digits - 1);
}

// Sets `result` to |value|, or to the number that would follow the format's largest if that is less.
void set_saturated_magnitude(const Format& format, mpfr_ptr result, mpfr_ptr value) {
  Real limit(1);
  mpfr_mul_2si(limit, limit, format.max_exponent + 1, MPFR_RNDN);
  mpfr_abs(result, value, MPFR_RNDN);
  mpfr_min(result, result, limit, MPFR_RNDN);
}

}  // namespace

double Format::largest() const { return std::ldexp(2 - epsilon(), max_exponent); }
double Format::smallest_normal() const { return std::ldexp(1.0, 1 - max_exponent); }
double Format::smallest() const { return smallest_normal() * epsilon(); }
double Format::epsilon() const { return std::ldexp(1.0, 1 - digits); }

void Format::store(double value, void* destination) const {
  (*this == kHalf ? store_as<_Float16> : *this == kFloat ? store_as<float> : store_as<double>)(value, destination);
}

double Format::load(const void* source) const {
  return (*this == kHalf ? load_as<_Float16> : *this == kFloat ? load_as<float> : load_as<double>)(source);
}

double Format::nearest(double value) const { return neighbour(value, 0); }

double Format::nearest(mpfr_ptr exact) const {
  const long place = last_place(*this, exact);
  Real rounded(0, mpfr_get_prec(exact));
  mpfr_mul_2si(rounded, exact, -place, MPFR_RNDN);
  mpfr_rint(rounded, rounded, MPFR_RNDN);
  mpfr_mul_2si(rounded, rounded, place, MPFR_RNDN);
  return nearest(mpfr_get_d(rounded, MPFR_RNDN));
}

double Format::neighbour(double value, int steps) const {
  int64_t bits = 0;
  store(value, &bits);
  bits += steps;
  return load(&bits);
}

double Format::error(double value, mpfr_ptr exact) const {
  if (!mpfr_regular_p(exact)) {
    return same(value, mpfr_get_d(exact, MPFR_RNDN)) ? 0 : INFINITY;
  }
  if (std::isnan(value) || std::signbit(value) != (mpfr_sgn(exact) < 0)) {
    return INFINITY;
  }
  Real difference(value);
  Real target;
  set_saturated_magnitude(*this, difference, difference);
  set_saturated_magnitude(*this, target, exact);
  mpfr_sub(difference, difference, target, MPFR_RNDN);
  mpfr_mul_2si(difference, difference, -last_place(*this, exact), MPFR_RNDN);
  return std::fabs(mpfr_get_d(difference, MPFR_RNDN));
}

bool same(double a, double b) { return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b); }

std::string hexadecimal(double value) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%a", value);
  return text.data();
}

}  // namespace refcl::test
