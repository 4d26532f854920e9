// The circular functions and their inverses, in radians and in half turns.
#include "compiler/builtins/math/sleef.h"

UNARY_FROM_SLEEF(sin, u10)
UNARY_FROM_SLEEF(cos, u10)
UNARY_FROM_SLEEF(asin, u10)
UNARY_FROM_SLEEF(acos, u10)

BUILTIN float tan(float x) { return sleef_tan_u10(x); }
BUILTIN double tan(double x) { return fabs(x) < TINY ? x : sleef_tan_u10(x); }
COMPLETE_UNARY(tan)

// On the diagonal SLEEF's float forms are a place below pi / 4, and programs take 4 * atan(1) for pi.
BUILTIN float atan(float x) { return fabs(x) == 1 ? x * M_PI_4_F : sleef_atan_u10(x); }
BUILTIN double atan(double x) { return sleef_atan_u10(x); }
COMPLETE_UNARY(atan)

BUILTIN float atan2(float y, float x) { return x > 0 && fabs(y) == x ? copysign(M_PI_4_F, y) : sleef_atan2_u10(y, x); }
BUILTIN double atan2(double y, double x) { return sleef_atan2_u10(y, x); }
COMPLETE_BINARY(atan2)

#define SINCOS(N, T, ...)                             \
  BUILTIN T##N sincos(T##N x, private T##N* cosine) { \
    *cosine = cos(x);                                 \
    return sin(x);                                    \
  }
FOR_GENTYPES(SINCOS)
FOR_GENTYPES(SPACES_OF_GENTYPE_RESULT, sincos)

// SLEEF's sinpi and cospi take only small arguments, so whole turns are removed first, which is exact. A zero sine
// has the sign of x and a zero cosine is +0; their quotient then has every sign that tanpi's edge cases ask for.
#define IN_HALF_TURNS(T, ...)                                                 \
  HELPER T within_one_turn(T x) { return x - 2 * rint(x / 2); }               \
  BUILTIN T sinpi(T x) {                                                      \
    const T sine = sleef_sinpi_u05(within_one_turn(x));                       \
    return sine == 0 ? copysign((T)0, x) : sine;                              \
  }                                                                           \
  BUILTIN T cospi(T x) { return sleef_cospi_u05(within_one_turn(x)) + (T)0; } \
  BUILTIN T tanpi(T x) { return sinpi(x) / cospi(x); }
FOR_FLOAT_AND_DOUBLE(IN_HALF_TURNS)
COMPLETE_UNARY(sinpi)
COMPLETE_UNARY(cospi)
COMPLETE_UNARY(tanpi)

// Dividing by the rounded pi, unlike multiplying by its reciprocal, turns the rounded multiples of pi / 4 into exact
// quarters.
#define INVERSES_IN_HALF_TURNS(T, ...)                \
  BUILTIN T asinpi(T x) { return asin(x) / (T)M_PI; } \
  BUILTIN T acospi(T x) { return acos(x) / (T)M_PI; } \
  BUILTIN T atanpi(T x) { return atan(x) / (T)M_PI; } \
  BUILTIN T atan2pi(T y, T x) { return atan2(y, x) / (T)M_PI; }
FOR_FLOAT_AND_DOUBLE(INVERSES_IN_HALF_TURNS)
COMPLETE_UNARY(asinpi)
COMPLETE_UNARY(acospi)
COMPLETE_UNARY(atanpi)
COMPLETE_BINARY(atan2pi)
