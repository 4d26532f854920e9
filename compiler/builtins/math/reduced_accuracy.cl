// The native_ and half_ functions. Both families are the full functions, with the whole domain and every edge case:
// giving up digits would save only a few instructions.
#include "compiler/builtins/forms.h"

#define UNARY_AT_SIZE(N, name, value)                          \
  BUILTIN float##N native_##name(float##N x) { return value; } \
  BUILTIN float##N half_##name(float##N x) { return value; }
#define UNARY(...) FOR_ALL_SIZES(UNARY_AT_SIZE, __VA_ARGS__)

#define BINARY_AT_SIZE(N, name, value)                                     \
  BUILTIN float##N native_##name(float##N x, float##N y) { return value; } \
  BUILTIN float##N half_##name(float##N x, float##N y) { return value; }
#define BINARY(...) FOR_ALL_SIZES(BINARY_AT_SIZE, __VA_ARGS__)

UNARY(cos, cos(x))
UNARY(exp, exp(x))
UNARY(exp10, exp10(x))
UNARY(exp2, exp2(x))
UNARY(log, log(x))
UNARY(log10, log10(x))
UNARY(log2, log2(x))
UNARY(recip, 1 / x)
UNARY(rsqrt, rsqrt(x))
UNARY(sin, sin(x))
UNARY(sqrt, sqrt(x))
UNARY(tan, tan(x))
BINARY(divide, x / y)
BINARY(powr, powr(x, y))
