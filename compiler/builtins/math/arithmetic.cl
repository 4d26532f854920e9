// The maths functions that are one IEEE 754 operation, or a few, on whole vectors: rounding to integers, signs,
// choosing between two values, fused multiply-add and square roots.
#include "compiler/builtins/ieee.h"

#define UNARY_INSTRUCTION(N, T, name, operation) \
  BUILTIN T##N name(T##N x) { return __builtin_elementwise_##operation(x); }
FOR_GENTYPES(UNARY_INSTRUCTION, ceil, ceil)
FOR_GENTYPES(UNARY_INSTRUCTION, fabs, abs)
FOR_GENTYPES(UNARY_INSTRUCTION, floor, floor)
FOR_GENTYPES(UNARY_INSTRUCTION, rint, roundeven)
FOR_GENTYPES(UNARY_INSTRUCTION, round, round)
FOR_GENTYPES(UNARY_INSTRUCTION, sqrt, sqrt)
FOR_GENTYPES(UNARY_INSTRUCTION, trunc, trunc)

// Two correctly rounded operations stay within 1.5 ULP. The CPU's own estimate differs from maker to maker.
#define RSQRT(N, T, ...) \
  BUILTIN T##N rsqrt(T##N x) { return 1 / sqrt(x); }
FOR_ALL_SIZES(RSQRT, float)
FOR_ALL_SIZES(RSQRT, double)
#define HALF_RSQRT(N, ...) \
  BUILTIN half##N rsqrt(half##N x) { return narrow(rsqrt(widen(x))); }
FOR_ALL_SIZES(HALF_RSQRT)

#define FMA(N, T, ...) \
  BUILTIN T##N fma(T##N a, T##N b, T##N c) { return __builtin_elementwise_fma(a, b, c); }
FOR_GENTYPES(FMA)

#define MAD(N, T, ...) \
  BUILTIN T##N mad(T##N a, T##N b, T##N c) { return fma(a, b, c); }
FOR_GENTYPES(MAD)

#define COPYSIGN(N, T, ...) \
  BUILTIN T##N copysign(T##N x, T##N y) { return __builtin_elementwise_copysign(x, y); }
FOR_GENTYPES(COPYSIGN)

// Not LLVM's minnum and maxnum, which may return either of two zeros, and so change bits with the optimization level.
#define CHOICES(N, T, ...)                                                                                   \
  BUILTIN T##N fmax(T##N x, T##N y) { return x != x ? y : x < y ? y : x; }                                   \
  BUILTIN T##N fmin(T##N x, T##N y) { return x != x ? y : y < x ? y : x; }                                   \
  BUILTIN T##N maxmag(T##N x, T##N y) { return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y); } \
  BUILTIN T##N minmag(T##N x, T##N y) { return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y); } \
  BUILTIN T##N fdim(T##N x, T##N y) { return x <= y ? (T##N)0 : x - y; }
FOR_GENTYPES(CHOICES)
FOR_VECTOR_GENTYPES(WITH_SCALAR_SECOND, fmax)
FOR_VECTOR_GENTYPES(WITH_SCALAR_SECOND, fmin)

#define FRACT(N, T, ...)                                                                                         \
  BUILTIN T##N fract(T##N x, private T##N* whole) {                                                              \
    const T##N below_one = 1 - EPSILON(T) / 2;                                                                   \
    *whole = floor(x);                                                                                           \
    return x == 0 || fabs(x) == (T)INFINITY ? copysign((T##N)0, x) : x != x ? x : fmin(x - floor(x), below_one); \
  }
FOR_GENTYPES(FRACT)
FOR_GENTYPES(SPACES_OF_GENTYPE_RESULT, fract)

#define MODF(N, T, ...)                                                  \
  BUILTIN T##N modf(T##N x, private T##N* whole) {                       \
    *whole = trunc(x);                                                   \
    return copysign(fabs(x) == (T)INFINITY ? (T##N)0 : x - trunc(x), x); \
  }
FOR_GENTYPES(MODF)
FOR_GENTYPES(SPACES_OF_GENTYPE_RESULT, modf)
