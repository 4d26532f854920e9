// Derives the many forms of a floating-point built-in (half, vectors, address spaces) from the few that are written
// out.
#pragma once

#include "compiler/builtins/families.h"

// F(T, ...) for the types that the CPU computes in.
#define FOR_FLOAT_AND_DOUBLE(F, ...) F(float, __VA_ARGS__) F(double, __VA_ARGS__)

// F(N, T, ...) for every floating-point type, at every size or at the vector sizes.
#define FOR_GENTYPES(F, ...) FOR_EACH_FORM(FOR_FLOAT_TYPES, FOR_ALL_SIZES, F, __VA_ARGS__)
#define FOR_VECTOR_GENTYPES(F, ...) FOR_EACH_FORM(FOR_FLOAT_TYPES, FOR_VECTOR_SIZES, F, __VA_ARGS__)

// The condition of a branch that few arguments take. What follows it replaces a result that has been computed for all.
#define RARELY(condition) __builtin_expect(condition, false)

// Conversions between half and float, at every size.
#define HALF_CONVERSIONS(N, ...)                                    \
  HELPER float##N widen(half##N x) { return CAST_TO(float, N, x); } \
  HELPER half##N narrow(float##N x) { return CAST_TO(half, N, x); }
FOR_ALL_SIZES(HALF_CONVERSIONS)

// The body of a vector form, whose lanes are LANE(i, ...). Short vectors are spelt out, so that their components stay
// apart. Long ones loop, and are unrolled only where the scalar form is small.
#define RETURN_LANES(T, N, LANE, ...) RETURN_LANES_##N(T##N, N, LANE, __VA_ARGS__)
#define RETURN_LANES_2(V, N, LANE, ...) return (V)(LANE(0, __VA_ARGS__), LANE(1, __VA_ARGS__));
#define RETURN_LANES_3(V, N, LANE, ...) return (V)(LANE(0, __VA_ARGS__), LANE(1, __VA_ARGS__), LANE(2, __VA_ARGS__));
#define RETURN_LANES_4(V, N, LANE, ...) \
  return (V)(LANE(0, __VA_ARGS__), LANE(1, __VA_ARGS__), LANE(2, __VA_ARGS__), LANE(3, __VA_ARGS__));
#define RETURN_LANES_8(V, N, LANE, ...)                         \
  V result = 0;                                                 \
  for (int i = 0; i < N; ++i) result[i] = LANE(i, __VA_ARGS__); \
  return result;
#define RETURN_LANES_16 RETURN_LANES_8

#define UNARY_LANE(i, name, x) name(x[i])
#define BINARY_LANE(i, name, x, y) name(x[i], y[i])
#define LANEWISE_UNARY(N, T, name) \
  BUILTIN T##N name(T##N x) { RETURN_LANES(T, N, UNARY_LANE, name, x) }
#define LANEWISE_BINARY(N, T, name) \
  BUILTIN T##N name(T##N x, T##N y) { RETURN_LANES(T, N, BINARY_LANE, name, x, y) }
#define LANEWISE_WITH_INT(N, T, name) \
  BUILTIN T##N name(T##N x, int##N n) { RETURN_LANES(T, N, BINARY_LANE, name, x, n) }

// Each of these completes a function that has its scalar float and double forms. Float has more than twice the digits
// of half, so the second rounding adds almost nothing to the error.
#define COMPLETE_UNARY(name)                                   \
  BUILTIN half name(half x) { return narrow(name(widen(x))); } \
  FOR_VECTOR_GENTYPES(LANEWISE_UNARY, name)
#define COMPLETE_BINARY(name)                                                    \
  BUILTIN half name(half x, half y) { return narrow(name(widen(x), widen(y))); } \
  FOR_VECTOR_GENTYPES(LANEWISE_BINARY, name)
#define COMPLETE_WITH_INT(name)                                          \
  BUILTIN half name(half x, int n) { return narrow(name(widen(x), n)); } \
  FOR_VECTOR_GENTYPES(LANEWISE_WITH_INT, name)

// A function with a second result is written for a private pointer, and its other forms copy that result out.
#define FOR_OTHER_SPACES(F, ...) F(global, __VA_ARGS__) F(local, __VA_ARGS__) F(generic, __VA_ARGS__)
#define COPY_OUT(SPACE, T, Second, name)   \
  BUILTIN T name(T x, SPACE Second* out) { \
    Second second;                         \
    const T first = name(x, &second);      \
    *out = second;                         \
    return first;                          \
  }
#define SPACES_OF_GENTYPE_RESULT(N, T, name) FOR_OTHER_SPACES(COPY_OUT, T##N, T##N, name)
#define SPACES_OF_INT_RESULT(N, T, name) FOR_OTHER_SPACES(COPY_OUT, T##N, int##N, name)

#define LANEWISE_WITH_INT_RESULT(N, T, name)       \
  BUILTIN T##N name(T##N x, private int##N* out) { \
    T##N firsts = 0;                               \
    int##N seconds = 0;                            \
    for (int i = 0; i < N; ++i) {                  \
      int second;                                  \
      firsts[i] = name(x[i], &second);             \
      seconds[i] = second;                         \
    }                                              \
    *out = seconds;                                \
    return firsts;                                 \
  }
#define COMPLETE_WITH_INT_RESULT(name)                                                \
  BUILTIN half name(half x, private int* out) { return narrow(name(widen(x), out)); } \
  FOR_VECTOR_GENTYPES(LANEWISE_WITH_INT_RESULT, name)                                 \
  FOR_GENTYPES(SPACES_OF_INT_RESULT, name)

// The form whose second argument is one value for all lanes.
#define WITH_SCALAR_SECOND(N, T, name) \
  BUILTIN T##N name(T##N x, T y) { return name(x, (T##N)y); }
