// The error and gamma functions.
#include "compiler/builtins/math/exponential.h"
#include "compiler/builtins/math/sleef.h"

// At the limit, the result has rounded to 0.
#define ERFC(T, ...)                                                                                       \
  HELPER T erfc_of_magnitude(T x) {                                                                        \
    const T a = at_most(fabs(x), PER_TYPE(T, 10.1, 27.3));                                                 \
    const T reciprocal = 1 / (a + 2);                                                                      \
    const T ratio = a * reciprocal;                                                                        \
    const T twice_gaussian = scaled_exp(-a * a, fma(-a, a, a * a), 1);                                     \
    return twice_gaussian * fma(ratio * reciprocal, erfc_tail(fma(a, reciprocal, (T) - 0.5)), reciprocal); \
  }                                                                                                        \
  BUILTIN T erfc(T x) {                                                                                    \
    const T tail = erfc_of_magnitude(x);                                                                   \
    return x < 0 ? 2 - tail : tail;                                                                        \
  }
FOR_FLOAT_AND_DOUBLE(ERFC)
COMPLETE_UNARY(erfc)

// At 4, the result has rounded to 1.
BUILTIN float erf(float x) {
  const float a = at_most(fabs(x), 4.0f);
  return copysign(2 * half_expm1(-a * erf_exponent(a)), x);
}
BUILTIN double erf(double x) {
  const double near = fma(x, erf_tail(x * x), x);
  const double far = copysign(1 - erfc_of_magnitude(x), x);
  return fabs(x) < 1 ? near : far;
}
COMPLETE_UNARY(erf)

// For results in float, gamma(x) is gamma(x + 8) over the eight factors between them. Stirling's series gives the
// logarithm of the first to 1e-15, which leaves enough digits even beside the zeros of lgamma at 1 and 2.
HELPER bool suits_stirling(float x) { return is_between(x, FLT_MIN, LARGE); }

HELPER double rising_factorial(double x) {
  const double ends = x * (x + 7);
  return ends * (ends + 6) * ((ends + 10) * (ends + 12));
}

HELPER double stirling_log(double z) {
  const double half_log_of_two_pi = 0x1.d67f1c864beb5p-1;
  const double reciprocal = 1 / z;
  const double square = reciprocal * reciprocal;
  double series = fma(square, 1.0 / 156, -691.0 / 360360);
  series = fma(series, square, 1.0 / 1188);
  series = fma(series, square, -1.0 / 1680);
  series = fma(series, square, 1.0 / 1260);
  series = fma(series, square, -1.0 / 360);
  series = fma(series, square, 1.0 / 12);
  return fma(z - 0.5, log(z), -z) + fma(series, reciprocal, half_log_of_two_pi);
}

// Stirling's leading term stands in where SLEEF's intermediate product overflows. Float goes through double, which
// leaves it all its digits beside the zeros on the negative axis.
BUILTIN double lgamma(double x) { return x > LARGE ? x * (log(x) - 1) : sleef_lgamma_u10(x); }
BUILTIN float lgamma(float x) {
  const double a = suits_stirling(x) ? x : 1;
  const float result = ((x == 1) | (x == 2)) ? 0 : (float)(stirling_log(a + 8) - log(rising_factorial(a)));
  return RARELY(!suits_stirling(x)) ? (float)lgamma((double)x) : result;
}
COMPLETE_UNARY(lgamma)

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

// Euler's reflection formula gives gamma(-a) from gamma(a), and Legendre's duplication formula splits that into
// factors that are finite for as long as the result is not zero. Only the last division can underflow.
HELPER double gamma_of_negated(double a) {
  const double pi_to_three_halves = 5.568327996831707845;
  const double first_factors = a * sinpi(-a) * exp2(a - 1) * sleef_tgamma_u10(a / 2);
  return pi_to_three_halves / first_factors / sleef_tgamma_u10(a / 2 + 0.5);
}

// Far out on the negative axis SLEEF underflows too early, and its float form is wrong at both ends of the range.
BUILTIN double tgamma(double x) { return x < -160 && x != floor(x) ? gamma_of_negated(-x) : sleef_tgamma_u10(x); }
BUILTIN float tgamma(float x) {
  const double a = suits_stirling(x) ? x : 1;
  const float result = (float)(scaled_exp(stirling_log(a + 8), -0.0, 0) / rising_factorial(a));
  return RARELY(!suits_stirling(x)) ? (float)tgamma((double)x) : result;
}
COMPLETE_UNARY(tgamma)
