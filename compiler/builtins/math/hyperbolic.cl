// The hyperbolic functions and their inverses.
#include "compiler/builtins/math/exponential.h"

// Half of e^|x| is finite a little longer than e^|x|. Beyond 20, tanh rounds to 1 in both types.
#define HYPERBOLIC(T, ...)                                    \
  BUILTIN T cosh(T x) {                                       \
    const T rising = scaled_exp(fabs(x), -(T)0, -1);          \
    return rising + (T)0.25 / rising;                         \
  }                                                           \
  BUILTIN T sinh(T x) {                                       \
    const T rising = scaled_exp(fabs(x), -(T)0, -1);          \
    const T far = copysign(rising - (T)0.25 / rising, x);     \
    const T near = fma(x * x * x, sinh_tail(x * x), x);       \
    return fabs(x) < 1 ? near : far;                          \
  }                                                           \
  BUILTIN T tanh(T x) {                                       \
    const T growth = half_expm1(2 * at_most(fabs(x), (T)20)); \
    return copysign(growth / (growth + 1), x);                \
  }
FOR_FLOAT_AND_DOUBLE(HYPERBOLIC)
COMPLETE_UNARY(cosh)
COMPLETE_UNARY(sinh)
COMPLETE_UNARY(tanh)

// The usual logarithms, rearranged so that nothing cancels. For a large argument, the first two are log(x) + log(2).
#define INVERSES(T, ...)                                                                                               \
  HELPER T log1p_or_log_of_twice(T excess, T x) { return log1p(x > LARGE ? x : excess) + (x > LARGE ? (T)M_LN2 : 0); } \
  BUILTIN T acosh(T x) {                                                                                               \
    const T above = x < 1 ? NAN : x - 1;                                                                               \
    return log1p_or_log_of_twice(above + sqrt(fma(above, above, 2 * above)), x);                                       \
  }                                                                                                                    \
  BUILTIN T asinh(T x) {                                                                                               \
    const T a = fabs(x);                                                                                               \
    return copysign(log1p_or_log_of_twice(fma(a, a / (1 + sqrt(fma(a, a, (T)1))), a), a), x);                          \
  }                                                                                                                    \
  BUILTIN T atanh(T x) { return copysign(log1p(2 * fabs(x) / (1 - fabs(x))) / 2, x); }
FOR_FLOAT_AND_DOUBLE(INVERSES)
COMPLETE_UNARY(acosh)
COMPLETE_UNARY(asinh)
COMPLETE_UNARY(atanh)
