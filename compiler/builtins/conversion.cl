// Explicit conversions (OpenCL C 3.0, 6.4.3). Kernels always run in round-to-nearest mode, so the other roundings are
// computed. Throughout, D is the destination's element type and S the source's.
#include "compiler/builtins/ieee.h"

// Integer to integer. A rounding mode may be named, and has no effect.

#define INTEGER_IN_MODE(N, D, S, MODE)                                   \
  BUILTIN D##N convert_##D##N##MODE(S##N x) { return CAST_TO(D, N, x); } \
  BUILTIN D##N convert_##D##N##_sat##MODE(S##N x) { return saturate_to_##D(x); }

#define INTEGER_TO_INTEGER(N, D, S)                                                           \
  HELPER D##N saturate_to_##D(S##N x) {                                                       \
    const S##N low = (long)LOWEST(D) > (long)LOWEST(S) ? (S)LOWEST(D) : LOWEST(S);            \
    const S##N high = (ulong)HIGHEST(D) < (ulong)HIGHEST(S) ? (S)HIGHEST(D) : HIGHEST(S);     \
    return CAST_TO(D, N, __builtin_elementwise_min(__builtin_elementwise_max(x, low), high)); \
  }                                                                                           \
  INTEGER_IN_MODE(N, D, S, )                                                                  \
  INTEGER_IN_MODE(N, D, S, _rte)                                                              \
  INTEGER_IN_MODE(N, D, S, _rtz)                                                              \
  INTEGER_IN_MODE(N, D, S, _rtp)                                                              \
  INTEGER_IN_MODE(N, D, S, _rtn)

// F(N, D, S) for each integer type S. A table cannot be expanded inside itself, so this one is spelt out.
#define FROM_INTEGERS(N, D, F) \
  F(N, D, char) F(N, D, uchar) F(N, D, short) F(N, D, ushort) F(N, D, int) F(N, D, uint) F(N, D, long) F(N, D, ulong)
FOR_EACH_FORM(FOR_INTEGER_TYPES, FOR_ALL_SIZES, FROM_INTEGERS, INTEGER_TO_INTEGER)

// Floating point to integer. Without `_sat` a value out of range gives an implementation-defined result, which here is
// the saturated one too.

// A cast saturates, and makes 0 of a NaN (passes/semantics/define_arithmetic.cpp). For a narrow type, it is cheaper to
// do that before narrowing: then adding ROUNDER leaves the integer in the low bits.
#define TRUNCATE(N, D, S)                                        \
  HELPER D##N truncate_to_##D(S##N x) {                          \
    if (sizeof(D) >= sizeof(int)) return CAST_TO(D, N, x);       \
    const S##N low = (S)LOWEST(D), high = (S)HIGHEST(D);         \
    x = __builtin_elementwise_trunc(x);                          \
    if (LOWEST(D) < 0) x = x == x ? x : (S##N)0;                 \
    x = x > low ? x : low;                                       \
    x = x < high ? x : high;                                     \
    return CAST_TO(D, N, BITS_AS(SIGNED(S), N, x + ROUNDER(S))); \
  }
FOR_EACH_FORM(FOR_INTEGER_TYPES, FOR_ALL_SIZES, TRUNCATE, float)
FOR_EACH_FORM(FOR_INTEGER_TYPES, FOR_ALL_SIZES, TRUNCATE, double)

#define ROUNDED_IN_MODE(N, D, S, VIA, MODE, ROUND)                                                 \
  BUILTIN D##N convert_##D##N##MODE(S##N x) { return truncate_to_##D(ROUND(CAST_TO(VIA, N, x))); } \
  BUILTIN D##N convert_##D##N##_sat##MODE(S##N x) { return truncate_to_##D(ROUND(CAST_TO(VIA, N, x))); }

#define FLOAT_TO_INTEGER(N, D, S, VIA)                                 \
  ROUNDED_IN_MODE(N, D, S, VIA, , )                                    \
  ROUNDED_IN_MODE(N, D, S, VIA, _rte, __builtin_elementwise_roundeven) \
  ROUNDED_IN_MODE(N, D, S, VIA, _rtz, )                                \
  ROUNDED_IN_MODE(N, D, S, VIA, _rtp, __builtin_elementwise_ceil)      \
  ROUNDED_IN_MODE(N, D, S, VIA, _rtn, __builtin_elementwise_floor)
FOR_EACH_FORM(FOR_INTEGER_TYPES, FOR_ALL_SIZES, FLOAT_TO_INTEGER, half, float)  // half cannot hold the limits
FOR_EACH_FORM(FOR_INTEGER_TYPES, FOR_ALL_SIZES, FLOAT_TO_INTEGER, float, float)
FOR_EACH_FORM(FOR_INTEGER_TYPES, FOR_ALL_SIZES, FLOAT_TO_INTEGER, double, double)

// To floating point. A directed rounding gives the nearest value or, if that lies on the wrong side, its neighbour.

enum direction { TOWARD_ZERO, TOWARD_POSITIVE, TOWARD_NEGATIVE };

// `too_large` and `too_small` compare the magnitude of `nearest` with the exact one. Consecutive bit patterns are
// neighbours, from zero through the denormals up to infinity.
#define DIRECT_AS(N, D, BITS)                                                                      \
  HELPER D##N direct_##D(D##N nearest, BITS too_large, BITS too_small, enum direction direction) { \
    const BITS bits = __builtin_astype(nearest, BITS);                                             \
    const BITS inward = too_large ? bits - (BITS)1 : bits;                                         \
    const BITS outward = too_small ? bits + (BITS)1 : bits;                                        \
    const BITS if_negative = direction == TOWARD_NEGATIVE ? outward : inward;                      \
    const BITS if_positive = direction == TOWARD_POSITIVE ? outward : inward;                      \
    return BITS_AS(D, N, (BITS)(bits < (BITS)0 ? if_negative : if_positive));                      \
  }
#define DIRECT(N, D) DIRECT_AS(N, D, JOIN(SIGNED(D), N))
FOR_EACH_FORM(FOR_FLOAT_TYPES, FOR_ALL_SIZES, DIRECT)

#define IN_EVERY_MODE(N, D, S)                                                           \
  BUILTIN D##N convert_##D##N(S##N x) { return CAST_TO(D, N, x); }                       \
  BUILTIN D##N convert_##D##N##_rte(S##N x) { return CAST_TO(D, N, x); }                 \
  BUILTIN D##N convert_##D##N##_rtz(S##N x) { return round_to_##D(x, TOWARD_ZERO); }     \
  BUILTIN D##N convert_##D##N##_rtp(S##N x) { return round_to_##D(x, TOWARD_POSITIVE); } \
  BUILTIN D##N convert_##D##N##_rtn(S##N x) { return round_to_##D(x, TOWARD_NEGATIVE); }

// The least power of two above the range of the integer type T.
#define LIMIT(T) (2.0 * (HIGHEST(T) / 2 + 1))

// Magnitudes are compared as integers. One that was rounded up beyond their range does not survive the way back.
#define INTEGER_TO_FLOAT(N, D, S)                                                                          \
  HELPER D##N round_to_##D(S##N x, enum direction direction) {                                             \
    const D##N nearest = CAST_TO(D, N, x);                                                                 \
    if (sizeof(S) < sizeof(D)) return nearest;                                                             \
    const D##N magnitude = __builtin_elementwise_abs(nearest);                                             \
    const JOIN(UNSIGNED(S), N) exact = abs(x), back = JOIN(convert_, JOIN(UNSIGNED(S), N))(magnitude);     \
    return direct_##D(nearest, CAST_TO(SIGNED(D), N, back > exact) | (magnitude >= (D)LIMIT(UNSIGNED(S))), \
                      CAST_TO(SIGNED(D), N, back < exact), direction);                                     \
  }                                                                                                        \
  IN_EVERY_MODE(N, D, S)
FOR_EACH_FORM(FOR_FLOAT_TYPES, FOR_ALL_SIZES, FROM_INTEGERS, INTEGER_TO_FLOAT)

#define FLOAT_TO_FLOAT(N, D, S)                                                                                      \
  HELPER D##N round_to_##D(S##N x, enum direction direction) {                                                       \
    const D##N nearest = CAST_TO(D, N, x);                                                                           \
    if (sizeof(S) <= sizeof(D)) return nearest;                                                                      \
    const S##N exact = __builtin_elementwise_abs(x), back = __builtin_elementwise_abs(CAST_TO(S, N, nearest));       \
    return direct_##D(nearest, CAST_TO(SIGNED(D), N, back > exact), CAST_TO(SIGNED(D), N, back < exact), direction); \
  }                                                                                                                  \
  IN_EVERY_MODE(N, D, S)
FOR_EACH_FORM(FOR_FLOAT_TYPES, FOR_ALL_SIZES, FLOAT_TO_FLOAT, half)
FOR_EACH_FORM(FOR_FLOAT_TYPES, FOR_ALL_SIZES, FLOAT_TO_FLOAT, float)
FOR_EACH_FORM(FOR_FLOAT_TYPES, FOR_ALL_SIZES, FLOAT_TO_FLOAT, double)
