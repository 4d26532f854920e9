// The Geometric Functions of OpenCL C.
#include "compiler/builtins/ieee.h"

// F(N, ...), as FOR_ALL_SIZES but up to four components.
#define FOR_GEOMETRIC_SIZES(F, ...) F(, __VA_ARGS__) F(2, __VA_ARGS__) F(3, __VA_ARGS__) F(4, __VA_ARGS__)

// The cross product is not fused, so that it is exactly zero for equal vectors and changes only sign when they swap.
#define PRODUCTS(T, ...)                                                       \
  BUILTIN T dot(T p, T q) { return p * q; }                                    \
  BUILTIN T dot(T##2 p, T##2 q) { return fma(p.y, q.y, dot(p.x, q.x)); }       \
  BUILTIN T dot(T##3 p, T##3 q) { return fma(p.z, q.z, dot(p.xy, q.xy)); }     \
  BUILTIN T dot(T##4 p, T##4 q) { return fma(p.w, q.w, dot(p.xyz, q.xyz)); }   \
  BUILTIN T##3 cross(T##3 p, T##3 q) { return p.yzx * q.zxy - p.zxy * q.yzx; } \
  BUILTIN T##4 cross(T##4 p, T##4 q) { return (T##4)(cross(p.xyz, q.xyz), 0); }
FOR_FLOAT_AND_DOUBLE(PRODUCTS)

// Whether a sum of squares has neither overflowed nor lost digits to underflow. Only other sums need scaling.
#define SCALING(T, ...)                                                                                    \
  HELPER bool is_accurate(T sum) { return is_between(sum, SMALLEST_NORMAL(T) / EPSILON(T), (T)INFINITY); } \
  HELPER T largest_magnitude(T p) { return fabs(p); }                                                      \
  HELPER T largest_magnitude(T##2 p) { return fmax(fabs(p.y), largest_magnitude(p.x)); }                   \
  HELPER T largest_magnitude(T##3 p) { return fmax(fabs(p.z), largest_magnitude(p.xy)); }                  \
  HELPER T largest_magnitude(T##4 p) { return fmax(fabs(p.w), largest_magnitude(p.xyz)); }
FOR_FLOAT_AND_DOUBLE(SCALING)

#define LENGTHS(N, T, ...)                                                             \
  HELPER T scaled_length(T##N p) {                                                     \
    const T scale = unit_scale(largest_magnitude(p));                                  \
    return sqrt(dot(p * scale, p * scale)) / scale;                                    \
  }                                                                                    \
  BUILTIN T length(T##N p) {                                                           \
    const T sum = dot(p, p);                                                           \
    const T result = sqrt(sum);                                                        \
    return RARELY(!is_accurate(sum)) ? scaled_length(p) : result;                      \
  }                                                                                    \
  BUILTIN T distance(T##N p, T##N q) { return length(p - q); }                         \
  HELPER T##N scaled_direction(T##N p) {                                               \
    const T largest = largest_magnitude(p);                                            \
    const T##N infinite_axes = fabs(p) == INFINITY ? copysign((T##N)1, p) : 0 * p;     \
    const T##N scaled = largest == INFINITY ? infinite_axes : p * unit_scale(largest); \
    const T sum = dot(scaled, scaled);                                                 \
    return sum == 0 ? p : scaled / sqrt(sum);                                          \
  }                                                                                    \
  BUILTIN T##N normalize(T##N p) {                                                     \
    const T sum = dot(p, p);                                                           \
    const T##N result = p * (1 / sqrt(sum));                                           \
    return RARELY(!is_accurate(sum)) ? scaled_direction(p) : result;                   \
  }
FOR_GEOMETRIC_SIZES(LENGTHS, float)
FOR_GEOMETRIC_SIZES(LENGTHS, double)

#define FAST(N, ...)                                                                 \
  BUILTIN float fast_length(float##N p) { return sqrt(dot(p, p)); }                  \
  BUILTIN float fast_distance(float##N p, float##N q) { return fast_length(p - q); } \
  BUILTIN float##N fast_normalize(float##N p) {                                      \
    const float sum = dot(p, p);                                                     \
    return p * rsqrt(sum < FLT_MIN ? 1 : sum);                                       \
  }
FOR_GEOMETRIC_SIZES(FAST)

#define THROUGH_FLOAT(N, ...)                                                                       \
  BUILTIN half dot(half##N p, half##N q) { return narrow(dot(widen(p), widen(q))); }                \
  BUILTIN half length(half##N p) { return narrow(fast_length(widen(p))); }                          \
  BUILTIN half distance(half##N p, half##N q) { return narrow(fast_distance(widen(p), widen(q))); } \
  BUILTIN half##N normalize(half##N p) { return narrow(normalize(widen(p))); }
FOR_GEOMETRIC_SIZES(THROUGH_FLOAT)
BUILTIN half3 cross(half3 p, half3 q) { return narrow(cross(widen(p), widen(q))); }
BUILTIN half4 cross(half4 p, half4 q) { return narrow(cross(widen(p), widen(q))); }
