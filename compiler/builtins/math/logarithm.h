// Where every logarithm starts: x is m * 2^e, with m between the square roots of 1/2 and 2. x is positive and normal.
#pragma once

#include "compiler/builtins/math/polynomials.h"

// The addition carries into the exponent field where the significand is above the root of 2.
#define LOG_PARTS(T, ...)                                                                                           \
  HELPER UNSIGNED(T) carried(T x) { return BITS_OF(T, x) + (BITS_OF(T, (T)1) - BITS_OF(T, (T)M_SQRT1_2)); }         \
  HELPER T significand_of(T x) {                                                                                    \
    return FROM_BITS(T, (carried(x) & (BITS_OF(T, SMALLEST_NORMAL(T)) - 1)) + BITS_OF(T, (T)M_SQRT1_2));            \
  }                                                                                                                 \
  HELPER T exponent_of(T x) {                                                                                       \
    return FROM_BITS(T, carried(x) >> FRACTION_BITS(T) | BITS_OF(T, ROUNDER(T))) - (ROUNDER(T) + EXPONENT_BIAS(T)); \
  }
FOR_FLOAT_AND_DOUBLE(LOG_PARTS)
