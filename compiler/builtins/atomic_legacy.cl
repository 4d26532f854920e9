// The atomic functions of OpenCL C 1.1 (`atomic_add`) and of the 1.0 extensions (`atom_add`), which order no other
// access (OpenCL C 3.0, 6.15.12.8).
#include "compiler/builtins/families.h"

#define UPDATE(NAME, OPERATION, T, SPACE) \
  BUILTIN T NAME(volatile SPACE T* p, T value) { return OPERATION(p, value, __ATOMIC_RELAXED); }

#define ATOMICS(PREFIX, T, SPACE)                                                                \
  UPDATE(PREFIX##_add, __atomic_fetch_add, T, SPACE)                                             \
  UPDATE(PREFIX##_sub, __atomic_fetch_sub, T, SPACE)                                             \
  UPDATE(PREFIX##_min, __atomic_fetch_min, T, SPACE)                                             \
  UPDATE(PREFIX##_max, __atomic_fetch_max, T, SPACE)                                             \
  UPDATE(PREFIX##_and, __atomic_fetch_and, T, SPACE)                                             \
  UPDATE(PREFIX##_or, __atomic_fetch_or, T, SPACE)                                               \
  UPDATE(PREFIX##_xor, __atomic_fetch_xor, T, SPACE)                                             \
  UPDATE(PREFIX##_xchg, __atomic_exchange_n, T, SPACE)                                           \
  BUILTIN T PREFIX##_inc(volatile SPACE T* p) { return PREFIX##_add(p, (T)1); }                  \
  BUILTIN T PREFIX##_dec(volatile SPACE T* p) { return PREFIX##_sub(p, (T)1); }                  \
  BUILTIN T PREFIX##_cmpxchg(volatile SPACE T* p, T expected, T value) {                         \
    __atomic_compare_exchange_n(p, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
    return expected;                                                                             \
  }

#define ATOMICS_IN(SPACE)                                                  \
  ATOMICS(atom, int, SPACE)                                                \
  ATOMICS(atom, uint, SPACE)                                               \
  ATOMICS(atom, long, SPACE)                                               \
  ATOMICS(atom, ulong, SPACE)                                              \
  ATOMICS(atomic, int, SPACE)                                              \
  ATOMICS(atomic, uint, SPACE)                                             \
  BUILTIN float atomic_xchg(volatile SPACE float* p, float value) {        \
    return as_float(atomic_xchg((volatile SPACE uint*)p, as_uint(value))); \
  }
ATOMICS_IN(global)
ATOMICS_IN(local)
