// The native_ and half_ functions. The two families are the same, keep the whole domain and every edge case, and give
// up accuracy only where SLEEF has a faster form that is within 3.5 ULP.
#include "compiler/builtins/math/sleef.h"

#define UNARY_OF_FAMILY(family, name, value)               \
  BUILTIN float family##_##name(float x) { return value; } \
  FOR_VECTOR_SIZES(LANEWISE_UNARY, float, family##_##name)
#define UNARY(name, value) UNARY_OF_FAMILY(native, name, value) UNARY_OF_FAMILY(half, name, value)

#define BINARY_OF_FAMILY(family, name, value)                       \
  BUILTIN float family##_##name(float x, float y) { return value; } \
  FOR_VECTOR_SIZES(LANEWISE_BINARY, float, family##_##name)
#define BINARY(name, value) BINARY_OF_FAMILY(native, name, value) BINARY_OF_FAMILY(half, name, value)

UNARY(cos, sleef_cos_u35(x))
UNARY(exp, exp(x))
UNARY(exp10, exp10(x))
UNARY(exp2, exp2(x))
UNARY(log, sleef_log_u35(x))
UNARY(log10, log10(x))
UNARY(log2, sleef_log2_u35(x))
UNARY(recip, 1 / x)
UNARY(rsqrt, rsqrt(x))
UNARY(sin, sleef_sin_u35(x))
UNARY(sqrt, sqrt(x))
UNARY(tan, sleef_tan_u35(x))
BINARY(divide, x / y)
BINARY(powr, powr(x, y))
