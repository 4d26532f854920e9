// Exponentials, logarithms, and the hyperbolic functions. SLEEF gives infinity too early for several of them, so the
// top of their range is computed in another way.
#include "compiler/builtins/math/sleef.h"
#include "compiler/builtins/math/wide.h"

BUILTIN float exp(float x) { return sleef_exp_u10(x); }
BUILTIN double exp(double x) {
  const bool near_overflow = x > 709.78;
  return sleef_exp_u10(near_overflow ? x - 1 : x) * (near_overflow ? M_E : 1);
}
COMPLETE_UNARY(exp)

UNARY_FROM_SLEEF(exp2, u10)
UNARY_FROM_SLEEF(exp10, u10)
UNARY_FROM_SLEEF(expm1, u10)
UNARY_FROM_SLEEF(log, u10)
UNARY_FROM_SLEEF(log2, u10)
UNARY_FROM_SLEEF(log10, u10)
UNARY_FROM_SLEEF(atanh, u10)

#define LOGARITHMIC(T, ...)                                                                                  \
  BUILTIN T log1p(T x) { return fabs(x) < TINY ? x : x > LARGE ? log(x) : sleef_log1p_u10(x); }              \
  BUILTIN T acosh(T x) { return fabs(x) > LARGE ? log(x) + (T)M_LN2 : sleef_acosh_u10(x); }                  \
  BUILTIN T asinh(T x) {                                                                                     \
    return fabs(x) < TINY ? x : fabs(x) > LARGE ? copysign(log(fabs(x)) + (T)M_LN2, x) : sleef_asinh_u10(x); \
  }
FOR_FLOAT_AND_DOUBLE(LOGARITHMIC)
COMPLETE_UNARY(log1p)
COMPLETE_UNARY(asinh)
COMPLETE_UNARY(acosh)

// e^|x| / 2, which is finite a little longer than e^|x|.
#define HYPERBOLIC(T, near_overflow)                                                                        \
  HELPER T half_of_exp(T x) {                                                                               \
    const T root = exp(fabs(x) / 2);                                                                        \
    return root / 2 * root;                                                                                 \
  }                                                                                                         \
  BUILTIN T sinh(T x) { return fabs(x) > near_overflow ? copysign(half_of_exp(x), x) : sleef_sinh_u10(x); } \
  BUILTIN T cosh(T x) { return fabs(x) > near_overflow ? half_of_exp(x) : sleef_cosh_u10(x); }
HYPERBOLIC(float, 88)
HYPERBOLIC(double, 709)
COMPLETE_UNARY(sinh)
COMPLETE_UNARY(cosh)

BUILTIN float tanh(float x) {
  if (x != x) return x;
  const struct PowerOfTwo power = wide_exp2(fabs(x) * (2 * M_LOG2E));
  const double above_one = fma(power.scale, power.excess, power.scale - 1);
  return copysign((float)(above_one / (above_one + 2)), x);
}
BUILTIN double tanh(double x) { return sleef_tanh_u10(x); }
COMPLETE_UNARY(tanh)
