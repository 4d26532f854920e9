// The logarithms. SLEEF takes the arguments that are not positive, normal numbers.
#include "compiler/builtins/math/logarithm.h"

#include "compiler/builtins/math/sleef.h"

// log(1 + f) - f, where 1 + f is a significand. In double, the division saves a dozen terms; it uses 2s = f - sf.
HELPER float log_excess(float f) { return f * f * log_tail(f); }
HELPER double log_excess(double f) {
  const double s = f / (f + 2);
  return s * fma(s * s, log_ratio_tail(s * s), -f);
}

#define LOGARITHMS(T, ...)                                                                                           \
  BUILTIN T log(T x) {                                                                                               \
    const T f = significand_of(x) - 1;                                                                               \
    const T result = fma(exponent_of(x), (T)M_LN2, f + log_excess(f));                                               \
    return RARELY(!is_positive_normal(x)) ? sleef_log_u10(x) : result;                                               \
  }                                                                                                                  \
  BUILTIN T log2(T x) {                                                                                              \
    const T f = significand_of(x) - 1;                                                                               \
    const T result = exponent_of(x) + fma(f, (T)M_LOG2E, log_excess(f) * (T)M_LOG2E);                                \
    return RARELY(!is_positive_normal(x)) ? sleef_log2_u10(x) : result;                                              \
  }                                                                                                                  \
  BUILTIN T log10(T x) {                                                                                             \
    const T f = significand_of(x) - 1;                                                                               \
    const T e = exponent_of(x);                                                                                      \
    const T result = fma(e, (T)LOG10_2, fma(f, (T)M_LOG10E, fma(log_excess(f), (T)M_LOG10E, e * REST(T, LOG10_2)))); \
    return RARELY(!is_positive_normal(x)) ? sleef_log10_u10(x) : result;                                             \
  }
FOR_FLOAT_AND_DOUBLE(LOGARITHMS)
COMPLETE_UNARY(log)
COMPLETE_UNARY(log2)
COMPLETE_UNARY(log10)

// The rounded 1 + x gives only the exponent. f is (1 + x) / 2^e - 1, and what its one rounding loses is added back.
#define LOG1P(T, ...)                                                                                   \
  BUILTIN T log1p(T x) {                                                                                \
    const T sum = 1 + x;                                                                                \
    const T scale = FROM_BITS(T, BITS_OF(T, significand_of(sum)) - BITS_OF(T, sum) + BITS_OF(T, (T)1)); \
    const T f = fma(x, scale, scale - 1);                                                               \
    const T lost = fma(x, scale, scale - 1 - f);                                                        \
    const T e = exponent_of(sum);                                                                       \
    const T result = copysign(fma(e, (T)M_LN2, f + (log_excess(f) + fma(e, REST(T, M_LN2), lost))), x); \
    return RARELY(!is_between(sum, SMALLEST_NORMAL(T), (T)LARGE)) ? sleef_log_u10(sum) : result;        \
  }
FOR_FLOAT_AND_DOUBLE(LOG1P)
COMPLETE_UNARY(log1p)
