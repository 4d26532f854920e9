// The layout of the floating-point types, and the exact operations on it that several built-ins share.
#pragma once

#include "compiler/builtins/forms.h"

#define FRACTION_BITS(T) FRACTION_BITS_##T
#define FRACTION_BITS_half 10
#define FRACTION_BITS_float 23
#define FRACTION_BITS_double 52

#define EXPONENT_BIAS(T) EXPONENT_BIAS_##T
#define EXPONENT_BIAS_half 15
#define EXPONENT_BIAS_float 127
#define EXPONENT_BIAS_double 1023

#define EPSILON(T) ((T)1 / (T)(1L << FRACTION_BITS(T)))
#define SMALLEST_NORMAL(T) POWER_OF_TWO(T, 1 - EXPONENT_BIAS(T))

// Adding this to a much smaller number rounds it to an integer, and leaves that in the low bits of the sum.
#define ROUNDER(T) ((T)1.5 / EPSILON(T))

#define BITS_OF(T, x) __builtin_astype(x, UNSIGNED(T))
#define FROM_BITS(T, bits) __builtin_astype((UNSIGNED(T))(bits), T)

// The exponent field of x without its bias: -bias for zero and denormals, bias + 1 for infinities and NaNs.
#define STORED_EXPONENT(T, x) ((int)(BITS_OF(T, fabs(x)) >> FRACTION_BITS(T)) - EXPONENT_BIAS(T))

// 2 to the power e, which must be the exponent of a normal number.
#define POWER_OF_TWO(T, e) FROM_BITS(T, (UNSIGNED(T))((e) + EXPONENT_BIAS(T)) << FRACTION_BITS(T))

HELPER int limit(int value, int bound) { return value < -bound ? -bound : value > bound ? bound : value; }

// Whether low <= x < high, for positive bounds, in one comparison: positive numbers are in the order of their
// encodings.
#define RANGES(T, ...)                                                           \
  HELPER bool is_between(T x, T low, T high) {                                   \
    return BITS_OF(T, x) - BITS_OF(T, low) < BITS_OF(T, high) - BITS_OF(T, low); \
  }                                                                              \
  HELPER bool is_positive_normal(T x) { return is_between(x, SMALLEST_NORMAL(T), (T)INFINITY); }
FOR_FLOAT_AND_DOUBLE(RANGES)

// The power of two that brings x near 1, where its square neither overflows nor underflows. Its reciprocal is exact.
#define UNIT_SCALE(T, ...) \
  HELPER T unit_scale(T x) { return POWER_OF_TWO(T, -limit(STORED_EXPONENT(T, x), EXPONENT_BIAS(T) - 1)); }
FOR_FLOAT_AND_DOUBLE(UNIT_SCALE)
