// The Common Functions of OpenCL C, for the floating-point types.
#include "compiler/builtins/forms.h"

#define EXACT(N, T, ...)                                                               \
  BUILTIN T##N clamp(T##N x, T##N low, T##N high) { return fmin(fmax(x, low), high); } \
  BUILTIN T##N max(T##N x, T##N y) { return x < y ? y : x; }                           \
  BUILTIN T##N min(T##N x, T##N y) { return y < x ? y : x; }                           \
  BUILTIN T##N step(T##N edge, T##N x) { return x < edge ? (T##N)0 : (T##N)1; }        \
  BUILTIN T##N sign(T##N x) { return x != x ? (T##N)0 : x == 0 ? x : copysign((T##N)1, x); }
FOR_GENTYPES(EXACT)

#define ROUNDED(N, T, ...)                                                 \
  BUILTIN T##N degrees(T##N angle) { return angle * (T)(180 / M_PI); }     \
  BUILTIN T##N radians(T##N angle) { return angle * (T)(M_PI / 180); }     \
  BUILTIN T##N mix(T##N x, T##N y, T##N a) { return fma(y - x, a, x); }    \
  BUILTIN T##N smoothstep(T##N edge0, T##N edge1, T##N x) {                \
    const T##N t = clamp((x - edge0) / (edge1 - edge0), (T##N)0, (T##N)1); \
    return t * t * (3 - 2 * t);                                            \
  }
FOR_ALL_SIZES(ROUNDED, float)
FOR_ALL_SIZES(ROUNDED, double)

// In float, the difference of two halves cannot overflow.
#define ROUNDED_HALF(N, ...)                                                                                 \
  BUILTIN half##N degrees(half##N angle) { return narrow(degrees(widen(angle))); }                           \
  BUILTIN half##N radians(half##N angle) { return narrow(radians(widen(angle))); }                           \
  BUILTIN half##N mix(half##N x, half##N y, half##N a) { return narrow(mix(widen(x), widen(y), widen(a))); } \
  BUILTIN half##N smoothstep(half##N edge0, half##N edge1, half##N x) {                                      \
    return narrow(smoothstep(widen(edge0), widen(edge1), widen(x)));                                         \
  }
FOR_ALL_SIZES(ROUNDED_HALF)

#define WITH_SCALARS(N, T, ...)                                                         \
  WITH_SCALAR_SECOND(N, T, max)                                                         \
  WITH_SCALAR_SECOND(N, T, min)                                                         \
  BUILTIN T##N clamp(T##N x, T low, T high) { return clamp(x, (T##N)low, (T##N)high); } \
  BUILTIN T##N mix(T##N x, T##N y, T a) { return mix(x, y, (T##N)a); }                  \
  BUILTIN T##N step(T edge, T##N x) { return step((T##N)edge, x); }                     \
  BUILTIN T##N smoothstep(T edge0, T edge1, T##N x) { return smoothstep((T##N)edge0, (T##N)edge1, x); }
FOR_VECTOR_GENTYPES(WITH_SCALARS)
