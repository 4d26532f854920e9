// The maths functions that take a number apart, or put one together, exactly.
#include "compiler/builtins/ieee.h"

#define FREXP(T, ...)                                                                             \
  BUILTIN T frexp(T x, private int* exponent) {                                                   \
    const int shift = STORED_EXPONENT(T, x) == -EXPONENT_BIAS(T) ? FRACTION_BITS(T) : 0;          \
    const T normal = x * POWER_OF_TWO(T, shift);                                                  \
    const UNSIGNED(T) exponent_field = BITS_OF(T, (T)INFINITY);                                   \
    const T fraction = FROM_BITS(T, (BITS_OF(T, normal) & ~exponent_field) | BITS_OF(T, (T)0.5)); \
    const bool has_exponent = x != 0 && __builtin_isfinite(x);                                    \
    *exponent = has_exponent ? STORED_EXPONENT(T, normal) - shift + 1 : 0;                        \
    return has_exponent ? fraction : x;                                                           \
  }
FOR_FLOAT_AND_DOUBLE(FREXP)
COMPLETE_WITH_INT_RESULT(frexp)

#define ILOGB(T, ...)                                                                               \
  BUILTIN int ilogb(T x) {                                                                          \
    int exponent;                                                                                   \
    frexp(x, &exponent);                                                                            \
    return x == 0 ? FP_ILOGB0 : x != x ? FP_ILOGBNAN : __builtin_isinf(x) ? INT_MAX : exponent - 1; \
  }
FOR_FLOAT_TYPES(ILOGB)
#define VECTOR_ILOGB(N, T, ...) \
  BUILTIN int##N ilogb(T##N x) { RETURN_LANES(int, N, UNARY_LANE, ilogb, x) }
FOR_VECTOR_GENTYPES(VECTOR_ILOGB)

#define LOGB(T, ...) \
  BUILTIN T logb(T x) { return x == 0 ? -(T)INFINITY : __builtin_isfinite(x) ? (T)ilogb(x) : x * x; }
FOR_FLOAT_AND_DOUBLE(LOGB)
COMPLETE_UNARY(logb)

// The product is exact in double, and 2^300 takes any float out of range.
BUILTIN float ldexp(float x, int n) { return (float)(x * POWER_OF_TWO(double, limit(n, 300))); }

// A denormal result must be rounded once only, so the first of the two products is always exact.
BUILTIN double ldexp(double x, int n) {
  int exponent;
  const double fraction = frexp(x, &exponent);
  const int total = limit(exponent + limit(n, 4000), 2000);
  return fraction * POWER_OF_TWO(double, total / 2) * POWER_OF_TWO(double, total - total / 2);
}
COMPLETE_WITH_INT(ldexp)
#define LDEXP_BY_SCALAR(N, T, ...) \
  BUILTIN T##N ldexp(T##N x, int n) { return ldexp(x, (int##N)n); }
FOR_VECTOR_GENTYPES(LDEXP_BY_SCALAR)

// Neighbours of one sign have consecutive encodings.
#define NEXTAFTER(T, ...)                                                                                \
  BUILTIN T nextafter(T x, T y) {                                                                        \
    const bool away_from_zero = (x < y) == (x > 0);                                                      \
    const T neighbour =                                                                                  \
        x == 0 ? copysign(FROM_BITS(T, 1), y) : FROM_BITS(T, BITS_OF(T, x) + (away_from_zero ? 1 : -1)); \
    return x != x || y != y ? x + y : x == y ? y : neighbour;                                            \
  }
FOR_FLOAT_TYPES(NEXTAFTER)
FOR_VECTOR_GENTYPES(LANEWISE_BINARY, nextafter)

#define QUIET_NAN(N, T, ...)                                             \
  BUILTIN T##N nan(JOIN(UNSIGNED(T), N) code) {                          \
    const UNSIGNED(T) quiet_bit = 1UL << (FRACTION_BITS(T) - 1);         \
    const UNSIGNED(T) payload_mask = quiet_bit - 1;                      \
    const UNSIGNED(T) quiet_nan = BITS_OF(T, (T)INFINITY) | quiet_bit;   \
    const JOIN(UNSIGNED(T), N) bits = (code & payload_mask) | quiet_nan; \
    return BITS_AS(T, N, bits);                                          \
  }
FOR_GENTYPES(QUIET_NAN)
