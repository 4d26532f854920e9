// The exponentials.
#include "compiler/builtins/math/exponential.h"

#define EXPONENTIALS(T, ...)                                                               \
  BUILTIN T exp(T x) { return scaled_exp(x, -(T)0, 0); }                                   \
  BUILTIN T exp2(T x) {                                                                    \
    x = limit(x, EXP_LIMIT(T));                                                            \
    const T rounded = x + ROUNDER(T);                                                      \
    const T r = x - (rounded - ROUNDER(T));                                                \
    return times_power_of_two(fma(exp2_tail(r), r, (T)1), rounded, 0);                     \
  }                                                                                        \
  BUILTIN T exp10(T x) {                                                                   \
    x = limit(x, EXP_LIMIT(T) / 3);                                                        \
    const T rounded = fma(x, (T)(1 / LOG10_2), ROUNDER(T));                                \
    const T k = rounded - ROUNDER(T);                                                      \
    const T r = fma(k, -REST(T, LOG10_2), fma(k, -(T)LOG10_2, x));                         \
    return times_power_of_two(fma(exp10_tail(r), r, (T)1), rounded, 0);                    \
  }                                                                                        \
  BUILTIN T expm1(T x) {                                                                   \
    const T result = 2 * half_expm1(at_least(at_most(x, PER_TYPE(T, 89, 710)), (T) - 40)); \
    return fabs(x) < 1 / LARGE ? x : result;                                               \
  }
FOR_FLOAT_AND_DOUBLE(EXPONENTIALS)
COMPLETE_UNARY(exp)
COMPLETE_UNARY(exp2)
COMPLETE_UNARY(exp10)
COMPLETE_UNARY(expm1)
