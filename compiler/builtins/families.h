// The tables from which families of built-ins are made. Each calls F once per member, and passes on the
// further arguments.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable))
#define HELPER static inline __attribute__((overloadable))

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

// F(N, ...). The scalar's N is empty, so that `T##N` names the type at every size.
#define FOR_VECTOR_SIZES(F, ...) \
  F(2, __VA_ARGS__) F(3, __VA_ARGS__) F(4, __VA_ARGS__) F(8, __VA_ARGS__) F(16, __VA_ARGS__)
#define FOR_ALL_SIZES(F, ...) F(, __VA_ARGS__) FOR_VECTOR_SIZES(F, __VA_ARGS__)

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
