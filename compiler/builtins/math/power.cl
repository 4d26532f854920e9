// Powers and roots, other than the square root.
#include "compiler/builtins/math/exponential.h"
#include "compiler/builtins/math/logarithm.h"
#include "compiler/builtins/math/sleef.h"

// x^y for a positive x, both finite. The error of the logarithm is magnified by the size of the power's exponent, so it
// needs more digits than the result: float works in double, and double in pairs.
HELPER float ordinary_power(float x, float y) {
  const double m = significand_of((double)x);
  const double s = (m - 1) / (m + 1);
  const double exponent = limit(y * fma(s, short_log2_ratio(s * s), exponent_of((double)x)), 200.0);
  const double rounded = exponent + ROUNDER(double);
  const double r = exponent - (rounded - ROUNDER(double));
  return (float)as_double(as_ulong(fma(short_exp2_tail(r), r, 1.0)) + (as_ulong(rounded) << FRACTION_BITS(double)));
}

// A number with more digits than a double.
typedef struct {
  double high;
  double low;
} Pair;

HELPER Pair product(Pair a, double b) { return (Pair){a.high * b, fma(a.low, b, fma(a.high, b, -(a.high * b)))}; }

// a * b + c, where c is the larger term by far.
HELPER Pair small_product_plus(Pair a, double b, Pair c) {
  const double high = fma(a.high, b, c.high);
  return (Pair){high, fma(a.low, b, fma(a.high, b, c.high - high) + c.low)};
}

// log(m) is 2 * atanh(s), with s = (m - 1) / (m + 1). What s loses in rounding is added with the slope of that.
HELPER Pair log_of_significand(double m) {
  const double f = m - 1;
  const double reciprocal = 1 / (m + 1);
  const double s = f * reciprocal;
  const double lost = fma(-s, f, fma(s, -2.0, f)) * reciprocal;
  const Pair square = {s * s, fma(s, s, -(s * s))};
  const Pair two_thirds = {0x1.5555555555555p-1, 0x1.5555555555555p-55};
  const Pair tail = small_product_plus(square, long_log_ratio_tail(square.high), two_thirds);
  const Pair cube = product(square, s);
  const double slope = fma(square.high, fma(square.high, 2.0, 2.0), 2.0);
  return small_product_plus(cube, tail.high, (Pair){2 * s, fma(cube.high, tail.low, lost * slope)});
}

HELPER double ordinary_power(double x, double y) {
  const bool is_denormal = x < DBL_MIN;
  x *= is_denormal ? 0x1p52 : 1;
  const double e = exponent_of(x) - (is_denormal ? 52 : 0);
  const Pair fraction = log_of_significand(significand_of(x));
  const double high = fma(e, M_LN2, fraction.high);
  const double low = fma(e, M_LN2, -high) + fraction.high + fma(e, M_LN2_REST, fraction.low);
  const Pair exponent = product((Pair){high, low}, y);
  return scaled_exp(exponent.high, exponent.low, 0);
}

// The cases of C99, F.9.4.4. `power` is that of |x|, where both are finite and x is not zero.
#define SPECIAL_POWER(T, ...)                                                      \
  HELPER T special_power(T x, T y, T power) {                                      \
    const bool is_ordinary = (x != 0) & (fabs(x) < INFINITY);                      \
    const T extreme = (fabs(x) > 1) == (y > 0) ? INFINITY : 0;                     \
    const T magnitude = (is_ordinary & (fabs(y) < INFINITY)) ? power : extreme;    \
    const bool is_whole = trunc(y) == y;                                           \
    const bool is_odd = is_whole & (trunc(y / 2) != y / 2);                        \
    const bool is_one = (y == 0) | (x == 1) | ((x == -1) & (fabs(y) == INFINITY)); \
    const bool is_nan = (x != x) | (y != y) | ((x < 0) & is_ordinary & !is_whole); \
    const T number = copysign(magnitude, is_odd ? x : 1);                          \
    return is_one ? 1 : is_nan ? NAN : number;                                     \
  }
FOR_FLOAT_AND_DOUBLE(SPECIAL_POWER)

// The first power must be exact even for the largest number. Kernels often write a square as pow(x, 2), and all else
// then folds away.
#define POW(T, ...)                                                                   \
  BUILTIN T pow(T x, T y) {                                                           \
    T power = ordinary_power(fabs(x), y);                                             \
    if (RARELY(!is_between(x, FROM_BITS(T, 1), (T)INFINITY) | !(fabs(y) < INFINITY))) \
      power = special_power(x, y, power);                                             \
    const T square = x * x;                                                           \
    return y == 1 ? x : y == 2 ? square : power;                                      \
  }
FOR_FLOAT_AND_DOUBLE(POW)
COMPLETE_BINARY(pow)

// powr is exp(y * log(x)), so it is a NaN wherever that product is one.
#define POWR(T, ...)                                                                                                 \
  BUILTIN T powr(T x, T y) {                                                                                         \
    const bool zero_times_infinity = ((y == 0) & ((x == 0) | (x == INFINITY))) | ((x == 1) & (fabs(y) == INFINITY)); \
    const T power = pow(fabs(x), y);                                                                                 \
    return ((x >= 0) & (y == y) & !zero_times_infinity) ? power : NAN;                                               \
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

// A third of the encoding's first word is within 4% of the root. Each of Halley's steps triples the digits, and the
// last step is Newton's, which rounds better.
#define CBRT(T, ...)                                                                               \
  HELPER T rough_cbrt(T a) {                                                                       \
    const int shift = 8 * (sizeof(T) - sizeof(uint));                                              \
    const uint bias = (EXPONENT_BIAS(T) * 2.0 / 3 - 1.0 / 30) * (1 << (FRACTION_BITS(T) - shift)); \
    return FROM_BITS(T, (UNSIGNED(T))((uint)(BITS_OF(T, a) >> shift) / 3 + bias) << shift);        \
  }                                                                                                \
  HELPER T halley_step(T root, T a) {                                                              \
    const T cube = root * root * root;                                                             \
    return root * (fma(a, (T)2, cube) / fma(cube, (T)2, a));                                       \
  }                                                                                                \
  BUILTIN T cbrt(T x) {                                                                            \
    const T a = fabs(x);                                                                           \
    T root = halley_step(rough_cbrt(a), a);                                                        \
    if (sizeof(T) > sizeof(float)) root = halley_step(root, a);                                    \
    root = fma(fma(root * root, root, -a) / (root * root), (T) - 1 / 3, root);                     \
    const T result = copysign(x == 0 ? 0 : root, x);                                               \
    const T far = PER_TYPE(T, 0x1p100, 0x1p900);                                                   \
    return RARELY((x != 0) & !is_between(a, 1 / far, far)) ? sleef_cbrt_u10(x) : result;           \
  }
FOR_FLOAT_AND_DOUBLE(CBRT)
COMPLETE_UNARY(cbrt)

// An infinity wins over a NaN (C99, F.9.4.3).
#define HYPOT(T, ...)                                                             \
  BUILTIN T hypot(T x, T y) {                                                     \
    const T diagonal = length((T##2)(x, y));                                      \
    return ((fabs(x) == INFINITY) | (fabs(y) == INFINITY)) ? INFINITY : diagonal; \
  }
FOR_FLOAT_AND_DOUBLE(HYPOT)
COMPLETE_BINARY(hypot)
