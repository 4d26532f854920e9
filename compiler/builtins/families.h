// The tables from which families of built-ins are made. Each calls F once per member, and passes on the
// further arguments.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable))
#define HELPER static inline __attribute__((overloadable))
#define UNUSED_PARAMETER __attribute__((unused))

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

// F(N, ...). The scalar's N is empty, so that `T##N` names the type at every size.
#define FOR_VECTOR_SIZES(F, ...) \
  F(2, __VA_ARGS__) F(3, __VA_ARGS__) F(4, __VA_ARGS__) F(8, __VA_ARGS__) F(16, __VA_ARGS__)
#define FOR_ALL_SIZES(F, ...) F(, __VA_ARGS__) FOR_VECTOR_SIZES(F, __VA_ARGS__)
#define FOR_POWERS_OF_TWO(F, ...) F(2, __VA_ARGS__) F(4, __VA_ARGS__) F(8, __VA_ARGS__) F(16, __VA_ARGS__)

// F(T, ...)
#define FOR_SIGNED_TYPES(F, ...) F(char, __VA_ARGS__) F(short, __VA_ARGS__) F(int, __VA_ARGS__) F(long, __VA_ARGS__)
#define FOR_UNSIGNED_TYPES(F, ...) \
  F(uchar, __VA_ARGS__) F(ushort, __VA_ARGS__) F(uint, __VA_ARGS__) F(ulong, __VA_ARGS__)
#define FOR_INTEGER_TYPES(F, ...) FOR_SIGNED_TYPES(F, __VA_ARGS__) FOR_UNSIGNED_TYPES(F, __VA_ARGS__)
#define FOR_FLOAT_TYPES(F, ...) F(half, __VA_ARGS__) F(float, __VA_ARGS__) F(double, __VA_ARGS__)
#define FOR_ALL_TYPES(F, ...) FOR_INTEGER_TYPES(F, __VA_ARGS__) FOR_FLOAT_TYPES(F, __VA_ARGS__)

// F(SPACE, ...). Programs without the generic address space call the named forms.
#define FOR_WRITABLE_SPACES(F, ...) \
  F(global, __VA_ARGS__) F(local, __VA_ARGS__) F(private, __VA_ARGS__) F(generic, __VA_ARGS__)
#define FOR_READABLE_SPACES(F, ...) FOR_WRITABLE_SPACES(F, __VA_ARGS__) F(constant, __VA_ARGS__)

// The integer types as wide as T.
#define SIGNED(T) JOIN(SIGNED_, T)
#define UNSIGNED(T) JOIN(u, SIGNED(T))
#define SIGNED_char char
#define SIGNED_uchar char
#define SIGNED_short short
#define SIGNED_ushort short
#define SIGNED_half short
#define SIGNED_int int
#define SIGNED_uint int
#define SIGNED_float int
#define SIGNED_long long
#define SIGNED_ulong long
#define SIGNED_double long

// F(N, T, ...) for each of TYPES at each of SIZES, as in FOR_EACH_FORM(FOR_FLOAT_TYPES, FOR_ALL_SIZES, F).
#define FOR_EACH_FORM(TYPES, SIZES, F, ...) TYPES(FOR_EACH_SIZE_, SIZES, F, ##__VA_ARGS__)
#define FOR_EACH_SIZE_(T, SIZES, F, ...) SIZES(F, T, ##__VA_ARGS__)

// `x` as a T##N: by the value of each element, as a C cast converts it, or by its bits.
#define CAST_TO(T, N, x) JOIN(CAST_TO_, N)(JOIN(T, N), x)
#define BITS_AS(T, N, x) __builtin_astype((x), JOIN(T, N))
#define CAST_TO_(TYPE, x) ((TYPE)(x))
#define CAST_TO_2(TYPE, x) __builtin_convertvector(x, TYPE)
#define CAST_TO_3 CAST_TO_2
#define CAST_TO_4 CAST_TO_2
#define CAST_TO_8 CAST_TO_2
#define CAST_TO_16 CAST_TO_2

// The ends of the range of T.
#define LOWEST(T) ((T)JOIN(LOWEST_, T))
#define HIGHEST(T) ((T)JOIN(HIGHEST_, T))
#define LOWEST_char CHAR_MIN
#define LOWEST_uchar 0
#define LOWEST_short SHRT_MIN
#define LOWEST_ushort 0
#define LOWEST_int INT_MIN
#define LOWEST_uint 0
#define LOWEST_long LONG_MIN
#define LOWEST_ulong 0
#define LOWEST_half (-INFINITY)
#define LOWEST_float (-INFINITY)
#define LOWEST_double (-INFINITY)
#define HIGHEST_char CHAR_MAX
#define HIGHEST_uchar UCHAR_MAX
#define HIGHEST_short SHRT_MAX
#define HIGHEST_ushort USHRT_MAX
#define HIGHEST_int INT_MAX
#define HIGHEST_uint UINT_MAX
#define HIGHEST_long LONG_MAX
#define HIGHEST_ulong ULONG_MAX
#define HIGHEST_half INFINITY
#define HIGHEST_float INFINITY
#define HIGHEST_double INFINITY
