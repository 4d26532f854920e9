// fmod, remainder and remquo. Their results are exact, so all three types share the code for double.
#include "compiler/builtins/math/ieee.h"

typedef struct {
  double quotient;
  double remainder;
} Division;

// For x >= 0 and y > 0, both finite, with x / y below 2^53. The rounded quotient is then the whole one or one more,
// and either leaves a multiple of y's last place that is smaller than y, which the fused operation gives exactly.
HELPER Division divide_exactly(double x, double y) {
  const double quotient = trunc(x / y);
  const double rest = fma(-quotient, y, x);
  return rest < 0 ? (Division){quotient - 1, rest + y} : (Division){quotient, rest};
}

// Long division of x >= 0 by y > 0, both finite. The quotient is right modulo 128, which is all that remquo needs.
HELPER Division divide(double x, double y) {
  while (x >= y * 0x1p52) {
    // This step is y times at least 2^7, and leaves the low seven bits of the quotient alone.
    x = divide_exactly(x, ldexp(y, ilogb(x) - ilogb(y) - 45)).remainder;
  }
  return divide_exactly(x, y);
}

HELPER bool has_quotient(double x, double y) { return __builtin_isfinite(x) && __builtin_isfinite(y) && y != 0; }

HELPER double without_quotient(double x, double y) { return __builtin_isfinite(x) && __builtin_isinf(y) ? x : NAN; }

BUILTIN double fmod(double x, double y) {
  return has_quotient(x, y) ? copysign(divide(fabs(x), fabs(y)).remainder, x) : without_quotient(x, y);
}
BUILTIN float fmod(float x, float y) { return (float)fmod((double)x, (double)y); }
COMPLETE_BINARY(fmod)

BUILTIN double remquo(double x, double y, private int* quotient) {
  if (!has_quotient(x, y)) {
    *quotient = 0;
    return without_quotient(x, y);
  }
  const double divisor = fabs(y);
  const Division down = divide(fabs(x), divisor);
  const int low_bits = (int)(down.quotient - 128 * floor(down.quotient / 128));
  // Doubling is exact or overflows, and compares rightly either way. Halving a denormal divisor would not.
  const double twice = 2 * down.remainder;
  const bool round_up = twice > divisor || (twice == divisor && (low_bits & 1) != 0);
  const int nearest = (low_bits + round_up) & 127;
  const double rest = round_up ? down.remainder - divisor : down.remainder;
  *quotient = (x < 0) != (y < 0) ? -nearest : nearest;
  return rest * copysign(1.0, x);
}

#define NARROW_REMQUO(T) \
  BUILTIN T remquo(T x, T y, private int* quotient) { return (T)(float)remquo((double)x, (double)y, quotient); }
NARROW_REMQUO(float)
NARROW_REMQUO(half)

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
