// Powers and roots, other than the square root.
#include "compiler/builtins/math/ieee.h"
#include "compiler/builtins/math/sleef.h"
#include "compiler/builtins/math/wide.h"

UNARY_FROM_SLEEF(cbrt, u10)

HELPER float general_power(float x, float y) {
  const float magnitude = fabs(x);
  const bool is_ordinary = magnitude > 0 && magnitude < INFINITY;
  const double t = y * (is_ordinary ? wide_log2(magnitude) : magnitude == 0 ? -INFINITY : magnitude);
  // t is a NaN for a NaN, and where it is zero times infinity, whose power is 1.
  if (t != t) return y == 0 || x == 1 || (x == -1 && y == y) ? 1 : NAN;
  const struct PowerOfTwo power = wide_exp2(t);
  const float result = (float)fma(power.scale, power.excess, power.scale);
  if (!signbit(x)) return result;
  if (trunc(y) != y) return is_ordinary ? NAN : result;
  return trunc(y / 2) != y / 2 ? -result : result;
}

// SLEEF gives infinity for the last millionths of the range of double, which a finite x reaches only if |y| > 1/2.
HELPER double general_power(double x, double y) {
  const double power = sleef_pow_u10(x, y);
  if (__builtin_isinf(power) && fabs(y) > 0.5) {
    const double root = sleef_pow_u10(fabs(x), y / 2);
    return copysign(root * root, power);
  }
  return power;
}

// The first power must be exact even for the largest number. Kernels often write a square as pow(x, 2), and the
// tests then fold away.
#define POW(T, ...) \
  BUILTIN T pow(T x, T y) { return y == 1 ? x : y == 2 ? x * x : general_power(x, y); }
FOR_FLOAT_AND_DOUBLE(POW)
COMPLETE_BINARY(pow)

// powr is exp(y * log(x)), so it is a NaN wherever that product is one.
#define POWR(T, ...)                                                                                       \
  BUILTIN T powr(T x, T y) {                                                                               \
    const bool zero_times_infinity = y == 0 ? x == 0 || __builtin_isinf(x) : x == 1 && __builtin_isinf(y); \
    return x >= 0 && y == y && !zero_times_infinity ? pow(fabs(x), y) : NAN;                               \
  }
FOR_FLOAT_AND_DOUBLE(POWR)
COMPLETE_BINARY(powr)

// Repeated squaring has a relative error below |n| / 2^53, which is 4 ULP of a float at the largest n.
BUILTIN float pown(float x, int n) {
  double power = 1;
  double square = x;
  for (uint bits = n < 0 ? -(uint)n : (uint)n; bits != 0; bits >>= 1) {
    power *= (bits & 1) != 0 ? square : 1;
    square *= square;
  }
  return (float)(n < 0 ? 1 / power : power);
}
BUILTIN double pown(double x, int n) { return pow(x, (double)n); }
COMPLETE_WITH_INT(pown)

HELPER double root_of_magnitude(float x, int n) { return pow((double)fabs(x), 1.0 / n); }

// The rounding error of 1 / n is magnified by log(x), up to hundreds of ULP. A first-order term takes it out again.
HELPER double root_of_magnitude(double x, int n) {
  const double exponent = 1.0 / n;
  const double exponent_error = fma(-exponent, (double)n, 1.0) * exponent;
  const double root = pow(fabs(x), exponent);
  return root == 0 || __builtin_isinf(root) ? root : fma(root, exponent_error * log(fabs(x)), root);
}

#define ROOTN(T, ...)                                                       \
  BUILTIN T rootn(T x, int n) {                                             \
    const T root = (T)root_of_magnitude(x, n);                              \
    return (n & 1) != 0 ? copysign(root, x) : n == 0 || x < 0 ? NAN : root; \
  }
FOR_FLOAT_AND_DOUBLE(ROOTN)
COMPLETE_WITH_INT(rootn)

HELPER double diagonal(float x, float y) { return sqrt((double)x * x + (double)y * y); }

HELPER double diagonal(double x, double y) {
  const double scale = unit_scale(fmax(fabs(x), fabs(y)));
  const double a = x * scale;
  const double b = y * scale;
  return sqrt(a * a + b * b) / scale;
}

// An infinity wins over a NaN (C99, F.9.4.3).
#define HYPOT(T, ...) \
  BUILTIN T hypot(T x, T y) { return __builtin_isinf(x) || __builtin_isinf(y) ? INFINITY : (T)diagonal(x, y); }
FOR_FLOAT_AND_DOUBLE(HYPOT)
COMPLETE_BINARY(hypot)
