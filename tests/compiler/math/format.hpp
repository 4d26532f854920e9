// The floating-point formats of OpenCL C, and how far a value is from an exact one. The tests hold the values of every
// format as doubles.
#pragma once

#include <mpfr.h>

#include <array>
#include <cstddef>
#include <ostream>
#include <string>

namespace refcl::test {

// An MPFR number.
class Real {
 public:
  // Enough for the sum of a double and the product of two.
  static constexpr mpfr_prec_t kExact = 4400;
  // Enough to measure the error of a double.
  static constexpr mpfr_prec_t kAccurate = 96;

  explicit Real(double value = 0, mpfr_prec_t precision = kAccurate) {
    mpfr_init2(value_, precision);
    mpfr_set_d(value_, value, MPFR_RNDN);
  }
  ~Real() { mpfr_clear(value_); }
  Real(const Real&) = delete;
  Real& operator=(const Real&) = delete;

  operator mpfr_ptr() { return value_; }
  mpfr_ptr operator->() { return value_; }

 private:
  mpfr_t value_;
};

struct Format {
  const char* name;
  size_t size;
  int digits;
  int max_exponent;  // of the largest finite number

  double largest() const;
  double smallest_normal() const;
  double smallest() const;
  double epsilon() const;

  void store(double value, void* destination) const;
  double load(const void* source) const;

  double nearest(double value) const;
  double nearest(mpfr_ptr exact) const;
  // The value whose encoding is `steps` beyond this one's.
  double neighbour(double value, int steps) const;

  // The error of `value` in ULP, as the specification's "Relative Error as ULPs" defines it. It is infinite for a wrong
  // sign, of zero too, and where only one of the two is a NaN.
  double error(double value, mpfr_ptr exact) const;

  bool operator==(const Format& other) const { return size == other.size; }
};

inline constexpr Format kHalf{"half", 2, 11, 15};
inline constexpr Format kFloat{"float", 4, 24, 127};
inline constexpr Format kDouble{"double", 8, 53, 1023};
inline constexpr std::array kFormats{kHalf, kFloat, kDouble};

inline std::ostream& operator<<(std::ostream& stream, const Format& format) { return stream << format.name; }

// Equality that tells zeros apart, and NaNs not.
bool same(double a, double b);

std::string hexadecimal(double value);

}  // namespace refcl::test
