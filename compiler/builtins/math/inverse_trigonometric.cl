// The inverse circular functions, in radians and in half turns.
#include "compiler/builtins/math/polynomials.h"

// Each result is some quarter turns plus a small angle, whose series is first * (1 + square * tail).
#define ANGLE(T, ...)                                                                               \
  HELPER T angle(T quarters, T first, T square, T tail) {                                           \
    return fma(quarters, (T)M_PI_2, first) + fma(first * square, tail, quarters * REST(T, M_PI_2)); \
  }
FOR_FLOAT_AND_DOUBLE(ANGLE)

// Above 1/2, acos(x) is 2 * asin(sqrt((1 - x) / 2)).
#define FROM_SINE(T, ...)                                                                                       \
  HELPER bool is_steep(T x) { return fabs(x) > (T)0.5; }                                                        \
  HELPER T reduced_square(T x) {                                                                                \
    const T steep = fma(fabs(x), (T) - 0.5, (T)0.5), gentle = x * x;                                            \
    return is_steep(x) ? steep : gentle;                                                                        \
  }                                                                                                             \
  BUILTIN T asin(T x) {                                                                                         \
    const T square = reduced_square(x);                                                                         \
    const T steep = -2 * sqrt(square), gentle = fabs(x);                                                        \
    return copysign(angle(is_steep(x) ? (T)1 : 0, is_steep(x) ? steep : gentle, square, asin_tail(square)), x); \
  }                                                                                                             \
  BUILTIN T acos(T x) {                                                                                         \
    const T square = reduced_square(x);                                                                         \
    const T steep = copysign(2 * sqrt(square), x), gentle = -x;                                                 \
    const T end = x < 0 ? 2 : 0;                                                                                \
    return angle(is_steep(x) ? end : 1, is_steep(x) ? steep : gentle, square, asin_tail(square));               \
  }
FOR_FLOAT_AND_DOUBLE(FROM_SINE)
COMPLETE_UNARY(asin)
COMPLETE_UNARY(acos)

// The angle is measured from the nearer axis. Two zeros lie on the x axis, and two infinities on a diagonal.
#define FROM_TANGENT(T, ...)                                                                             \
  HELPER T angle_of_slope(T quarters, T slope) {                                                         \
    return angle(quarters, slope, slope * slope, atan_tail(slope * slope));                              \
  }                                                                                                      \
  BUILTIN T atan(T x) {                                                                                  \
    const T height = fabs(x), reciprocal = -1 / height;                                                  \
    return copysign(angle_of_slope(height > 1 ? (T)1 : 0, height > 1 ? reciprocal : height), x);         \
  }                                                                                                      \
  BUILTIN T atan2(T y, T x) {                                                                            \
    const T height = fabs(y), width = fabs(x);                                                           \
    const bool is_upright = height > width;                                                              \
    const bool is_left = __builtin_astype(x, SIGNED(T)) < 0;                                             \
    const T quotient = (is_upright ? width : height) / (is_upright ? height : width);                    \
    const T diagonal = height == 0 ? 0 : 1;                                                              \
    const T slope = height == width ? diagonal : quotient;                                               \
    const T x_axis = is_left ? 2 : 0;                                                                    \
    return copysign(angle_of_slope(is_upright ? 1 : x_axis, is_upright != is_left ? -slope : slope), y); \
  }
FOR_FLOAT_AND_DOUBLE(FROM_TANGENT)
COMPLETE_UNARY(atan)
COMPLETE_BINARY(atan2)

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
