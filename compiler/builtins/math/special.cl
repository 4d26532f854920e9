// The error and gamma functions.
#include "compiler/builtins/math/sleef.h"

UNARY_FROM_SLEEF(erf, u10)
UNARY_FROM_SLEEF(erfc, u15)
UNARY_FROM_SLEEF(lgamma, u10)

BUILTIN double tgamma(double x) { return sleef_tgamma_u10(x); }
// SLEEF's float form is wrong at the ends of its range.
BUILTIN float tgamma(float x) { return (float)tgamma((double)x); }
COMPLETE_UNARY(tgamma)

// Gamma changes sign at each pole, and is negative between -1 and 0. At a pole, the sign is reported as 0.
#define LGAMMA_R(T, ...)                                   \
  BUILTIN T lgamma_r(T x, private int* sign) {             \
    const T whole = floor(x);                              \
    const bool is_odd = whole != 2 * floor(whole / 2);     \
    *sign = x > 0 ? 1 : x > whole ? (is_odd ? -1 : 1) : 0; \
    return lgamma(x);                                      \
  }
FOR_FLOAT_AND_DOUBLE(LGAMMA_R)
COMPLETE_WITH_INT_RESULT(lgamma_r)
