// The functions of cl_khr_integer_dot_product.
#include "compiler/builtins/families.h"

// Four products of bytes cannot overflow an int.
#define DOT_PRODUCTS(RESULT, A, B, SIGNS)                                                                             \
  BUILTIN RESULT dot(A##4 a, B##4 b) {                                                                                \
    const int4 products = CAST_TO(int, 4, a) * CAST_TO(int, 4, b);                                                    \
    return products.x + products.y + products.z + products.w;                                                         \
  }                                                                                                                   \
  BUILTIN RESULT dot_acc_sat(A##4 a, B##4 b, RESULT sum) { return add_sat(dot(a, b), sum); }                          \
  BUILTIN RESULT dot_4x8packed_##SIGNS##_##RESULT(uint a, uint b) { return dot(BITS_AS(A, 4, a), BITS_AS(B, 4, b)); } \
  BUILTIN RESULT dot_acc_sat_4x8packed_##SIGNS##_##RESULT(uint a, uint b, RESULT sum) {                               \
    return dot_acc_sat(BITS_AS(A, 4, a), BITS_AS(B, 4, b), sum);                                                      \
  }
DOT_PRODUCTS(uint, uchar, uchar, uu)
DOT_PRODUCTS(int, char, char, ss)
DOT_PRODUCTS(int, uchar, char, us)
DOT_PRODUCTS(int, char, uchar, su)
