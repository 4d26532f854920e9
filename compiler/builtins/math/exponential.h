// The kernels of the exponential. With k the integer nearest to x / log(2), e^x is 2^k * e^r for a small r.
#pragma once

#include "compiler/builtins/math/polynomials.h"

// Beyond this, e^x and 2^x have overflowed or vanished, while half of k is still the exponent of a normal number.
#define EXP_LIMIT(T) PER_TYPE(T, 160, 1100)

// x * 2^(k + more) for an x near 1, where `rounded` is ROUNDER + k. Only the second product can overflow or underflow.
#define TIMES_POWER_OF_TWO(T, ...)                                                            \
  HELPER T times_power_of_two(T x, T rounded, int more) {                                     \
    const UNSIGNED(T) both_fields = BITS_OF(T, rounded) + (2 * EXPONENT_BIAS(T) + more);      \
    const UNSIGNED(T) first = both_fields >> 1 << FRACTION_BITS(T);                           \
    return x * FROM_BITS(T, first) * FROM_BITS(T, (both_fields << FRACTION_BITS(T)) - first); \
  }
FOR_FLOAT_AND_DOUBLE(TIMES_POWER_OF_TWO)

// e^(high + low) * 2^doublings, where low is within a few of high's last places. A low of -0 costs nothing.
#define SCALED_EXP(T, ...)                                                                  \
  HELPER T scaled_exp(T high, T low, int doublings) {                                       \
    const T x = limit(high, EXP_LIMIT(T));                                                  \
    const T rounded = fma(x, (T)M_LOG2E, ROUNDER(T));                                       \
    const T k = rounded - ROUNDER(T);                                                       \
    const T r = fma(k, -(T)M_LN2, x) + fma(k, -REST(T, M_LN2), x == high ? low : -(T)0);    \
    return times_power_of_two(fma(fma(exp_tail(r), r, (T)1), r, (T)1), rounded, doublings); \
  }
FOR_FLOAT_AND_DOUBLE(SCALED_EXP)

// (e^x - 1) / 2, for x from -40 to just beyond the overflow of e^x. The large terms are summed first, and nearly
// exactly.
#define HALF_EXPM1(T, ...)                                                             \
  HELPER T half_expm1(T x) {                                                           \
    const T rounded = fma(x, (T)M_LOG2E, ROUNDER(T));                                  \
    const T k = rounded - ROUNDER(T);                                                  \
    const T high = fma(k, -(T)M_LN2, x);                                               \
    const T low = k * -REST(T, M_LN2);                                                 \
    const T r = high + low;                                                            \
    const T scale = POWER_OF_TWO(T, BITS_OF(T, rounded) - 1);                          \
    return fma(scale, fma(r * r, exp_tail(r), low), fma(scale, high, scale - (T)0.5)); \
  }
FOR_FLOAT_AND_DOUBLE(HALF_EXPM1)
