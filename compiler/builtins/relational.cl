// Relational functions (OpenCL C 3.0, 6.15.6). The language's own operators already follow this chapter's rules:
// true is 1 in a scalar and -1 in a vector, and `?:` tests a scalar against zero and a vector by its top bits.
#include "compiler/builtins/families.h"

#define SMALLEST_NORMAL_half HALF_MIN
#define SMALLEST_NORMAL_float FLT_MIN
#define SMALLEST_NORMAL_double DBL_MIN

#define COMPARISONS(N, T, RESULT)                                                                                 \
  BUILTIN RESULT isequal(T##N x, T##N y) { return x == y; }                                                       \
  BUILTIN RESULT isnotequal(T##N x, T##N y) { return x != y; }                                                    \
  BUILTIN RESULT isgreater(T##N x, T##N y) { return x > y; }                                                      \
  BUILTIN RESULT isgreaterequal(T##N x, T##N y) { return x >= y; }                                                \
  BUILTIN RESULT isless(T##N x, T##N y) { return x < y; }                                                         \
  BUILTIN RESULT islessequal(T##N x, T##N y) { return x <= y; }                                                   \
  BUILTIN RESULT islessgreater(T##N x, T##N y) { return (x < y) | (x > y); }                                      \
  BUILTIN RESULT isordered(T##N x, T##N y) { return (x == x) & (y == y); }                                        \
  BUILTIN RESULT isunordered(T##N x, T##N y) { return (x != x) | (y != y); }                                      \
  BUILTIN RESULT isnan(T##N x) { return x != x; }                                                                 \
  BUILTIN RESULT isinf(T##N x) { return __builtin_elementwise_abs(x) == (T)INFINITY; }                            \
  BUILTIN RESULT isfinite(T##N x) { return __builtin_elementwise_abs(x) < (T)INFINITY; }                          \
  BUILTIN RESULT isnormal(T##N x) { return isfinite(x) & (__builtin_elementwise_abs(x) >= SMALLEST_NORMAL_##T); } \
  BUILTIN RESULT signbit(T##N x) { return BITS_AS(SIGNED(T), N, x) < (SIGNED(T))0; }
#define SCALAR_COMPARISONS(T, ...) COMPARISONS(, T, int)
#define VECTOR_COMPARISONS(N, T) COMPARISONS(N, T, JOIN(SIGNED(T), N))
FOR_FLOAT_TYPES(SCALAR_COMPARISONS, )
FOR_EACH_FORM(FOR_FLOAT_TYPES, FOR_VECTOR_SIZES, VECTOR_COMPARISONS)

#define SCALAR_ANY_ALL(T, ...)           \
  BUILTIN int any(T x) { return x < 0; } \
  BUILTIN int all(T x) { return x < 0; }
#define VECTOR_ANY_ALL(N, T)                                     \
  BUILTIN int any(T##N x) { return __builtin_reduce_or(x) < 0; } \
  BUILTIN int all(T##N x) { return __builtin_reduce_and(x) < 0; }
FOR_SIGNED_TYPES(SCALAR_ANY_ALL, )
FOR_EACH_FORM(FOR_SIGNED_TYPES, FOR_VECTOR_SIZES, VECTOR_ANY_ALL)

#define SELECTIONS_BY(N, T, S, U)                                                        \
  BUILTIN T##N select(T##N a, T##N b, JOIN(S, N) c) { return c ? b : a; }                \
  BUILTIN T##N select(T##N a, T##N b, JOIN(U, N) c) { return BITS_AS(S, N, c) ? b : a; } \
  BUILTIN T##N bitselect(T##N a, T##N b, T##N c) {                                       \
    const JOIN(U, N) mask = BITS_AS(U, N, c);                                            \
    const JOIN(U, N) bits = (BITS_AS(U, N, a) & ~mask) | (BITS_AS(U, N, b) & mask);      \
    return BITS_AS(T, N, bits);                                                          \
  }
#define SELECTIONS(N, T) SELECTIONS_BY(N, T, SIGNED(T), UNSIGNED(T))
FOR_EACH_FORM(FOR_ALL_TYPES, FOR_ALL_SIZES, SELECTIONS)
