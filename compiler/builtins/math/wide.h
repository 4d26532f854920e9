// The exponential and the logarithm for `float` functions that need more than a float's precision on the way. Short
// series in `double`, good to about 10^-11, are several times faster than SLEEF's arithmetic on pairs of floats.
#pragma once

#include "compiler/builtins/families.h"

// 2^t is scale * (1 + excess).
struct PowerOfTwo {
  double scale;
  double excess;
};

// Beyond |t| = 200, which is far outside the range of a float, the result stays as it is there. t is no NaN.
HELPER struct PowerOfTwo wide_exp2(double t) {
  t = t < -200 ? -200 : t > 200 ? 200 : t;
  const double whole = __builtin_elementwise_roundeven(t);
  const double x = (t - whole) * M_LN2;
  const double x2 = x * x;
  const double x4 = x2 * x2;
  // The Taylor series of e^x - 1, in independent parts.
  const double low = fma(x2, fma(x, 1.0 / 120, 1.0 / 24), fma(x, 1.0 / 6, 1.0 / 2));
  const double high = fma(x2, fma(x, 1.0 / 362880, 1.0 / 40320), fma(x, 1.0 / 5040, 1.0 / 720));
  return (struct PowerOfTwo){as_double(as_ulong(whole + (0x1p52 + 1023)) << 52), fma(x2, fma(x4, high, low), x)};
}

// Of a positive, finite float. With x = m * 2^e and m near 1, log(m) is 2 * atanh((m - 1) / (m + 1)).
HELPER double wide_log2(float x) {
  const long exponent = (as_long((double)x) - as_long(M_SQRT1_2)) >> 52;
  const double m = as_double(as_long((double)x) - exponent * (1L << 52));
  const double s = (m - 1) / (m + 1);
  const double s2 = s * s;
  const double s4 = s2 * s2;
  const double low = fma(s4, fma(s2, 1.0 / 7, 1.0 / 5), fma(s2, 1.0 / 3, 1.0));
  const double high = fma(s4, fma(s2, 1.0 / 15, 1.0 / 13), fma(s2, 1.0 / 11, 1.0 / 9));
  return fma(s * (2 * M_LOG2E), fma(s4 * s4, high, low), (double)exponent);
}
