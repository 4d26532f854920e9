// The circular functions, in radians and in half turns. Each takes the nearest whole number of quarter turns from its
// argument. A kernel that wants both the sine and the cosine of an angle shares all but the last steps.
#include "compiler/builtins/math/polynomials.h"
#include "compiler/builtins/math/sleef.h"

// The sine of r plus (k + more) quarter turns, where `rounded` is ROUNDER + k. Adding +0 keeps the sign of a zero r.
#define TURNED_SINE(T, ...)                                                       \
  HELPER T turned_sine(T r, T rounded, int more) {                                \
    const T square = r * r;                                                       \
    const T sine = fma(r, fma(square, sin_tail(square), (T)0), r);                \
    const T cosine = fma(square, cos_tail(square), (T)1);                         \
    const UNSIGNED(T) quarters = BITS_OF(T, rounded) + more;                      \
    const UNSIGNED(T) sign = quarters << (8 * sizeof(T) - 2) & BITS_OF(T, -(T)0); \
    return FROM_BITS(T, BITS_OF(T, (quarters & 1) != 0 ? cosine : sine) ^ sign);  \
  }
FOR_FLOAT_AND_DOUBLE(TURNED_SINE)

// pi / 2 is in three parts, all positive so that -0 stays. That is enough up to a limit, beyond which SLEEF takes over.
#define IN_RADIANS(T, ...)                                                   \
  HELPER bool is_huge(T x) { return fabs(x) > PER_TYPE(T, 0x1p18, 0x1p36); } \
  HELPER T sine_of_radians(T x, int more_quarters) {                         \
    const T rounded = fma(x, (T)M_2_PI, ROUNDER(T));                         \
    const T k = rounded - ROUNDER(T);                                        \
    x = fma(k, -PER_TYPE(T, 0x1.921fb4p0, 0x1.921fb54442d18p0), x);          \
    x = fma(k, -PER_TYPE(T, 0x1.4442dp-24, 0x1.1a62633145c06p-54), x);       \
    x = fma(k, -PER_TYPE(T, 0x1.84698ap-48, 0x1.c1cd129024e09p-107), x);     \
    return turned_sine(x, rounded, more_quarters);                           \
  }                                                                          \
  BUILTIN T sin(T x) {                                                       \
    const T result = sine_of_radians(x, 0);                                  \
    return RARELY(is_huge(x)) ? sleef_sin_u10(x) : result;                   \
  }                                                                          \
  BUILTIN T cos(T x) {                                                       \
    const T result = sine_of_radians(x, 1);                                  \
    return RARELY(is_huge(x)) ? sleef_cos_u10(x) : result;                   \
  }                                                                          \
  BUILTIN T tan(T x) {                                                       \
    const T result = sine_of_radians(x, 0) / sine_of_radians(x, 1);          \
    return RARELY(is_huge(x)) ? sleef_tan_u10(x) : result;                   \
  }
FOR_FLOAT_AND_DOUBLE(IN_RADIANS)
COMPLETE_UNARY(sin)
COMPLETE_UNARY(cos)
COMPLETE_UNARY(tan)

#define SINCOS(N, T, ...)                             \
  BUILTIN T##N sincos(T##N x, private T##N* cosine) { \
    *cosine = cos(x);                                 \
    return sin(x);                                    \
  }
FOR_GENTYPES(SINCOS)
FOR_GENTYPES(SPACES_OF_GENTYPE_RESULT, sincos)

// Taking away whole turns, and then quarters, is exact. A zero sine has the sign of x and a zero cosine is +0; their
// quotient then has every sign that tanpi's edge cases ask for.
#define IN_HALF_TURNS(T, ...)                                                       \
  HELPER T sine_of_half_turns(T x, int more_quarters) {                             \
    x = fma(rint(x / 2), (T) - 2, x);                                               \
    const T rounded = fma(x, (T)2, ROUNDER(T));                                     \
    x = fma(rounded - ROUNDER(T), (T) - 0.5, x);                                    \
    return turned_sine(fma(x, (T)M_PI, x * REST(T, M_PI)), rounded, more_quarters); \
  }                                                                                 \
  BUILTIN T sinpi(T x) {                                                            \
    const T sine = sine_of_half_turns(x, 0);                                        \
    return sine == 0 ? copysign((T)0, x) : sine;                                    \
  }                                                                                 \
  BUILTIN T cospi(T x) { return sine_of_half_turns(x, 1) + (T)0; }                  \
  BUILTIN T tanpi(T x) {                                                            \
    const T quotient = sinpi(x) / cospi(x);                                         \
    const bool is_diagonal = fabs(2 * x - rint(2 * x)) == (T)0.5;                   \
    return copysign(is_diagonal ? 1 : quotient, quotient);                          \
  }
FOR_FLOAT_AND_DOUBLE(IN_HALF_TURNS)
COMPLETE_UNARY(sinpi)
COMPLETE_UNARY(cospi)
COMPLETE_UNARY(tanpi)
