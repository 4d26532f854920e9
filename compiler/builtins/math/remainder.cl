// fmod, remainder and remquo, whose results are exact.
#include "compiler/builtins/math/toolkit.h"

// For x >= 0 and y > 0, both finite, with x / y below 1 / EPSILON. The rounded quotient is then the whole one or one
// more, and either leaves a multiple of y's last place that is smaller than y, which the fused operation gives exactly.
#define DIVIDE_EXACTLY(T, ...)                             \
  HELPER T divide_exactly(T x, T y, private T* quotient) { \
    const T estimate = trunc(x / y);                       \
    const T rest = fma(-estimate, y, x);                   \
    *quotient = estimate - (rest < 0 ? 1 : 0);             \
    return rest + (rest < 0 ? y : 0);                      \
  }
FOR_FLOAT_AND_DOUBLE(DIVIDE_EXACTLY)

// Long division of |x| by |y|. A step of the loop takes away y times a multiple of 2^7, so the quotient is right modulo
// 128, which is all that remquo needs.
#define DIVIDE(T, ...)                                                                                              \
  HELPER bool has_quotient(T x, T y) { return (fabs(x) < INFINITY) & (fabs(y) < INFINITY) & (y != 0); }             \
  HELPER T without_quotient(T x, T y) { return ((fabs(x) < INFINITY) & (fabs(y) == INFINITY)) ? x : NAN; }          \
  HELPER T divide(T x, T y, private T* quotient) {                                                                  \
    const T divisor = fabs(y);                                                                                      \
    T rest = has_quotient(x, y) ? fabs(x) : NAN;                                                                    \
    while (RARELY(rest >= divisor / EPSILON(T))) {                                                                  \
      rest = divide_exactly(rest, ldexp(divisor, ilogb(rest) - ilogb(divisor) - (FRACTION_BITS(T) - 7)), quotient); \
    }                                                                                                               \
    return divide_exactly(rest, divisor, quotient);                                                                 \
  }
FOR_FLOAT_AND_DOUBLE(DIVIDE)

#define FMOD(T, ...)                                     \
  BUILTIN T fmod(T x, T y) {                             \
    T quotient;                                          \
    const T rest = copysign(divide(x, y, &quotient), x); \
    const T otherwise = without_quotient(x, y);          \
    return has_quotient(x, y) ? rest : otherwise;        \
  }
FOR_FLOAT_AND_DOUBLE(FMOD)
COMPLETE_BINARY(fmod)

// Doubling the rest is exact or overflows, and compares rightly either way. Halving a denormal divisor would not.
#define REMQUO(T, ...)                                                               \
  BUILTIN T remquo(T x, T y, private int* quotient) {                                \
    T whole;                                                                         \
    const T rest = divide(x, y, &whole);                                             \
    const int low_bits = BITS_OF(T, whole + 1 / EPSILON(T)) & 127;                   \
    const bool round_up = (2 * rest > fabs(y)) | ((2 * rest == fabs(y)) & low_bits); \
    const int nearest = has_quotient(x, y) ? (low_bits + round_up) & 127 : 0;        \
    *quotient = (x < 0) != (y < 0) ? -nearest : nearest;                             \
    const T result = (rest - (round_up ? fabs(y) : 0)) * copysign((T)1, x);          \
    const T otherwise = without_quotient(x, y);                                      \
    return has_quotient(x, y) ? result : otherwise;                                  \
  }
FOR_FLOAT_AND_DOUBLE(REMQUO)
BUILTIN half remquo(half x, half y, private int* quotient) { return narrow(remquo(widen(x), widen(y), quotient)); }

#define VECTOR_REMQUO(N, T, ...)                             \
  BUILTIN T##N remquo(T##N x, T##N y, private int##N* out) { \
    T##N rests = 0;                                          \
    int##N quotients = 0;                                    \
    for (int i = 0; i < N; ++i) {                            \
      int quotient;                                          \
      rests[i] = remquo(x[i], y[i], &quotient);              \
      quotients[i] = quotient;                               \
    }                                                        \
    *out = quotients;                                        \
    return rests;                                            \
  }
FOR_VECTOR_GENTYPES(VECTOR_REMQUO)

#define REMQUO_IN_SPACE(SPACE, N, T)                       \
  BUILTIN T##N remquo(T##N x, T##N y, SPACE int##N* out) { \
    int##N quotient;                                       \
    const T##N rest = remquo(x, y, &quotient);             \
    *out = quotient;                                       \
    return rest;                                           \
  }
#define REMQUO_IN_OTHER_SPACES(N, T, ...) FOR_OTHER_SPACES(REMQUO_IN_SPACE, N, T)
FOR_GENTYPES(REMQUO_IN_OTHER_SPACES)

#define REMAINDER(T, ...)           \
  BUILTIN T remainder(T x, T y) {   \
    int quotient;                   \
    return remquo(x, y, &quotient); \
  }
FOR_FLOAT_AND_DOUBLE(REMAINDER)
COMPLETE_BINARY(remainder)
