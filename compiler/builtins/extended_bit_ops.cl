// The functions of cl_khr_extended_bit_ops (OpenCL C, "Extended Bit Operations").
//
// The result for a field that goes past the top of its type is undefined. Here the value is taken to continue with
// zeros, or for a signed extraction with copies of its top bit, and a field is inserted as far as it fits.
#include "compiler/builtins/families.h"

#define WIDTH(T) (8 * (uint)sizeof(T))

// U is unsigned. These take any distance, where a shift of OpenCL C takes it modulo the width.
#define SHIFTS(N, U)                                                                                          \
  HELPER U##N shift_left(U##N x, uint distance) { return distance < WIDTH(U) ? x << (U)distance : (U##N)0; }  \
  HELPER U##N shift_right(U##N x, uint distance) { return distance < WIDTH(U) ? x >> (U)distance : (U##N)0; } \
  HELPER U##N low_bits(U##N x, uint count) { return x & ~shift_left((U##N)HIGHEST(U), count); }
FOR_EACH_FORM(FOR_UNSIGNED_TYPES, FOR_ALL_SIZES, SHIFTS)

// S and U are the signed and the unsigned type as wide as T. A signed extraction moves the field's top bit to that of
// the type, and shifts back.
#define BIT_FIELDS(N, T, S, U)                                                                                        \
  BUILTIN T##N bitfield_insert(T##N base, T##N insert, uint offset, uint count) {                                     \
    const U##N mask = shift_left(low_bits((U##N)HIGHEST(U), count), offset);                                          \
    return BITS_AS(T, N, (U##N)((BITS_AS(U, N, base) & ~mask) | (shift_left(BITS_AS(U, N, insert), offset) & mask))); \
  }                                                                                                                   \
  BUILTIN U##N bitfield_extract_unsigned(T##N base, uint offset, uint count) {                                        \
    return low_bits(shift_right(BITS_AS(U, N, base), offset), count);                                                 \
  }                                                                                                                   \
  BUILTIN S##N bitfield_extract_signed(T##N base, uint offset, uint count) {                                          \
    const S##N field = BITS_AS(S, N, base) >> (S)__builtin_elementwise_min(offset, WIDTH(T) - 1);                     \
    const uint rest = __builtin_elementwise_sub_sat(WIDTH(T), count);                                                 \
    return BITS_AS(S, N, shift_left(BITS_AS(U, N, field), rest)) >> (S)rest;                                          \
  }                                                                                                                   \
  BUILTIN T##N bit_reverse(T##N base) { return __builtin_elementwise_bitreverse(base); }
#define BOTH_SIGNS(N, S) BIT_FIELDS(N, S, S, u##S) BIT_FIELDS(N, u##S, S, u##S)
FOR_EACH_FORM(FOR_SIGNED_TYPES, FOR_ALL_SIZES, BOTH_SIGNS)
