// Integer functions (OpenCL C 3.0, 6.15.3).
#include "compiler/builtins/families.h"

#define WIDTH(T) (8 * (int)sizeof(T))

// The types of twice the width, which hold any product.
#define DECLARE_VECTOR(N, T) typedef T T##N __attribute__((ext_vector_type(N)));
typedef _BitInt(128) wide;
typedef unsigned _BitInt(128) uwide;
FOR_VECTOR_SIZES(DECLARE_VECTOR, wide)
FOR_VECTOR_SIZES(DECLARE_VECTOR, uwide)

// F(N, T, WIDER)
#define FOR_NARROW_TYPES(F)       \
  FOR_ALL_SIZES(F, char, short)   \
  FOR_ALL_SIZES(F, uchar, ushort) \
  FOR_ALL_SIZES(F, short, int)    \
  FOR_ALL_SIZES(F, ushort, uint)  \
  FOR_ALL_SIZES(F, int, long)     \
  FOR_ALL_SIZES(F, uint, ulong)

#define ORDER(N, T)                                                            \
  BUILTIN T##N min(T##N x, T##N y) { return __builtin_elementwise_min(x, y); } \
  BUILTIN T##N max(T##N x, T##N y) { return __builtin_elementwise_max(x, y); } \
  BUILTIN T##N clamp(T##N x, T##N low, T##N high) { return min(max(x, low), high); }
FOR_EACH_FORM(FOR_INTEGER_TYPES, FOR_ALL_SIZES, ORDER)

#define ORDER_WITH_SCALAR(N, T)                             \
  BUILTIN T##N min(T##N x, T y) { return min(x, (T##N)y); } \
  BUILTIN T##N max(T##N x, T y) { return max(x, (T##N)y); } \
  BUILTIN T##N clamp(T##N x, T low, T high) { return clamp(x, (T##N)low, (T##N)high); }
FOR_EACH_FORM(FOR_INTEGER_TYPES, FOR_VECTOR_SIZES, ORDER_WITH_SCALAR)

#define SIGNED_ABS(N, T) \
  BUILTIN u##T##N abs(T##N x) { return BITS_AS(u##T, N, __builtin_elementwise_abs(x)); }
#define UNSIGNED_ABS(N, T) \
  BUILTIN T##N abs(T##N x) { return x; }
FOR_EACH_FORM(FOR_SIGNED_TYPES, FOR_ALL_SIZES, SIGNED_ABS)
FOR_EACH_FORM(FOR_UNSIGNED_TYPES, FOR_ALL_SIZES, UNSIGNED_ABS)

// The halving additions cannot overflow: x + y = 2 (x & y) + (x ^ y) = 2 (x | y) - (x ^ y).
#define SUMS(N, T)                                                                     \
  BUILTIN T##N add_sat(T##N x, T##N y) { return __builtin_elementwise_add_sat(x, y); } \
  BUILTIN T##N sub_sat(T##N x, T##N y) { return __builtin_elementwise_sub_sat(x, y); } \
  BUILTIN T##N hadd(T##N x, T##N y) { return (x & y) + ((x ^ y) >> 1); }               \
  BUILTIN T##N rhadd(T##N x, T##N y) { return (x | y) - ((x ^ y) >> 1); }              \
  BUILTIN JOIN(UNSIGNED(T), N) abs_diff(T##N x, T##N y) {                              \
    return BITS_AS(UNSIGNED(T), N, max(x, y)) - BITS_AS(UNSIGNED(T), N, min(x, y));    \
  }
FOR_EACH_FORM(FOR_INTEGER_TYPES, FOR_ALL_SIZES, SUMS)

#define BIT_OPERATIONS(N, T)                                                         \
  BUILTIN T##N clz(T##N x) { return __builtin_elementwise_clzg(x, (T##N)WIDTH(T)); } \
  BUILTIN T##N ctz(T##N x) { return __builtin_elementwise_ctzg(x, (T##N)WIDTH(T)); } \
  BUILTIN T##N popcount(T##N x) { return __builtin_elementwise_popcount(x); }        \
  BUILTIN T##N rotate(T##N x, T##N count) { return __builtin_elementwise_fshl(x, x, count); }
FOR_EACH_FORM(FOR_INTEGER_TYPES, FOR_ALL_SIZES, BIT_OPERATIONS)

// Sums that may overflow are taken unsigned, so that they wrap.
#define PRODUCTS(N, T, WIDER)                                                                     \
  BUILTIN T##N mul_hi(T##N x, T##N y) {                                                           \
    return CAST_TO(T, N, (CAST_TO(WIDER, N, x) * CAST_TO(WIDER, N, y)) >> (WIDER)WIDTH(T));       \
  }                                                                                               \
  BUILTIN T##N mad_hi(T##N x, T##N y, T##N z) {                                                   \
    return CAST_TO(T, N, BITS_AS(UNSIGNED(T), N, mul_hi(x, y)) + BITS_AS(UNSIGNED(T), N, z));     \
  }                                                                                               \
  BUILTIN T##N mad_sat(T##N x, T##N y, T##N z) {                                                  \
    const WIDER##N exact = CAST_TO(WIDER, N, x) * CAST_TO(WIDER, N, y) + CAST_TO(WIDER, N, z);    \
    const WIDER##N low = (WIDER)LOWEST(T), high = (WIDER)HIGHEST(T);                              \
    return CAST_TO(T, N, __builtin_elementwise_min(__builtin_elementwise_max(exact, low), high)); \
  }
FOR_NARROW_TYPES(PRODUCTS)
FOR_ALL_SIZES(PRODUCTS, long, wide)
FOR_ALL_SIZES(PRODUCTS, ulong, uwide)

#define UPSAMPLE(N, T, WIDER)                                                                                   \
  BUILTIN WIDER##N upsample(T##N high, JOIN(UNSIGNED(T), N) low) {                                              \
    return CAST_TO(WIDER, N, CAST_TO(UNSIGNED(WIDER), N, high) << WIDTH(T) | CAST_TO(UNSIGNED(WIDER), N, low)); \
  }
FOR_NARROW_TYPES(UPSAMPLE)

// Operands beyond 24 bits give an implementation-defined result: here the low 32 bits of the whole product.
#define PRODUCTS_24(N, T)                                                                  \
  BUILTIN T##N mad24(T##N x, T##N y, T##N z) {                                             \
    return BITS_AS(T, N, BITS_AS(uint, N, x) * BITS_AS(uint, N, y) + BITS_AS(uint, N, z)); \
  }                                                                                        \
  BUILTIN T##N mul24(T##N x, T##N y) { return mad24(x, y, (T##N)0); }
FOR_ALL_SIZES(PRODUCTS_24, int)
FOR_ALL_SIZES(PRODUCTS_24, uint)
