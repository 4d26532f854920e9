// What the approximated functions are written with. Each has one path without branches or tables for ordinary
// arguments, so that it suits any number of lanes, and at most one branch, for the rare others.
#pragma once

#include "compiler/builtins/ieee.h"

// Here these are instructions, not calls that each kernel would have to link and inline.
#define INSTRUCTIONS(T, ...)                                                             \
  HELPER T fma_instruction(T a, T b, T c) { return __builtin_elementwise_fma(a, b, c); } \
  HELPER T copysign_instruction(T x, T y) { return __builtin_elementwise_copysign(x, y); }
FOR_FLOAT_AND_DOUBLE(INSTRUCTIONS)
#define fma fma_instruction
#define copysign copysign_instruction
#define fabs __builtin_elementwise_abs
#define rint __builtin_elementwise_roundeven
#define sqrt __builtin_elementwise_sqrt
#define trunc __builtin_elementwise_trunc

#define PER_TYPE(T, for_float, for_double) ((T)(sizeof(T) == sizeof(float) ? (for_float) : (for_double)))

// What a constant loses by being rounded to T.
#define REST(T, name) ((T)(name - (T)name + name##_REST))
#define M_LN2_REST 0x1.abc9e3b39803fp-56
#define M_PI_REST 0x1.1a62633145c07p-53
#define M_PI_2_REST (M_PI_REST / 2)
#define LOG10_2 0x1.34413509f79ffp-2
#define LOG10_2_REST -0x1.9dc1da994fd21p-59

// Beyond this, adding 1 changes nothing in either type, and a square is still finite.
#define LARGE 0x1p60f

// A NaN stays. Each is one instruction.
#define LIMITS(T, ...)                                              \
  HELPER T at_most(T x, T bound) { return x > bound ? bound : x; }  \
  HELPER T at_least(T x, T bound) { return x < bound ? bound : x; } \
  HELPER T limit(T x, T bound) { return at_least(at_most(x, bound), -bound); }
FOR_FLOAT_AND_DOUBLE(LIMITS)
