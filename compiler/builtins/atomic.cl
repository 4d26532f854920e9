// The C11 atomic functions (OpenCL C 3.0, 6.15.12). Each is one LLVM instruction that keeps the pointer's address space
// and the order that the program named. The scope is always the widest: a narrower one would cost the same.
#include "compiler/builtins/families.h"

#define WIDEST memory_scope_all_devices

#define UNPACK(...) __VA_ARGS__

// A function's three forms: with order and scope, with the order alone, and with neither.
#define THREE_FORMS(RESULT, NAME, PARAMETERS, ARGUMENTS, BODY)                                                 \
  BUILTIN RESULT NAME##_explicit(UNPACK PARAMETERS, memory_order order, UNUSED_PARAMETER memory_scope scope) { \
    return BODY;                                                                                               \
  }                                                                                                            \
  BUILTIN RESULT NAME##_explicit(UNPACK PARAMETERS, memory_order order) {                                      \
    return NAME##_explicit(UNPACK ARGUMENTS, order, memory_scope_device);                                      \
  }                                                                                                            \
  BUILTIN RESULT NAME(UNPACK PARAMETERS) { return NAME##_explicit(UNPACK ARGUMENTS, memory_order_seq_cst); }

#define WITH_OPERAND(RESULT, NAME, T, OPERAND, SPACE)                                                 \
  THREE_FORMS(RESULT, NAME, (volatile SPACE atomic_##T * object, OPERAND operand), (object, operand), \
              __opencl_##NAME(object, (T)operand, order, WIDEST))

#define ACCESSES(T, SPACE)                                                                                      \
  BUILTIN void atomic_init(volatile SPACE atomic_##T* object, T value) { __opencl_atomic_init(object, value); } \
  THREE_FORMS(T, atomic_load, (volatile SPACE atomic_##T * object), (object),                                   \
              __opencl_atomic_load(object, order, WIDEST))                                                      \
  WITH_OPERAND(void, atomic_store, T, T, SPACE)                                                                 \
  WITH_OPERAND(T, atomic_exchange, T, T, SPACE)

// cl_ext_float_atomics has these for the floating-point types, and the accesses above for half.
#define ARITHMETIC(T, OPERAND, SPACE)                  \
  WITH_OPERAND(T, atomic_fetch_add, T, OPERAND, SPACE) \
  WITH_OPERAND(T, atomic_fetch_sub, T, OPERAND, SPACE) \
  WITH_OPERAND(T, atomic_fetch_min, T, OPERAND, SPACE) \
  WITH_OPERAND(T, atomic_fetch_max, T, OPERAND, SPACE)
#define FLOAT_ARITHMETIC(T, SPACE) ARITHMETIC(T, T, SPACE)

#define FETCH_AND_MODIFY(T, OPERAND, SPACE)            \
  ARITHMETIC(T, OPERAND, SPACE)                        \
  WITH_OPERAND(T, atomic_fetch_or, T, OPERAND, SPACE)  \
  WITH_OPERAND(T, atomic_fetch_xor, T, OPERAND, SPACE) \
  WITH_OPERAND(T, atomic_fetch_and, T, OPERAND, SPACE)

// Clang's on-demand declarations of these stores take an atomic_half by mistake, and programs' symbols have that type.
#define HALF_STORES(SPACE)                                                                                        \
  BUILTIN void atomic_store_explicit(volatile SPACE atomic_half* object, atomic_half value, memory_order order,   \
                                     UNUSED_PARAMETER memory_scope scope) {                                       \
    __opencl_atomic_store(object, *(private half*)&value, order, WIDEST);                                         \
  }                                                                                                               \
  BUILTIN void atomic_store_explicit(volatile SPACE atomic_half* object, atomic_half value, memory_order order) { \
    __opencl_atomic_store(object, *(private half*)&value, order, WIDEST);                                         \
  }                                                                                                               \
  BUILTIN void atomic_store(volatile SPACE atomic_half* object, atomic_half value) {                              \
    __opencl_atomic_store(object, *(private half*)&value, memory_order_seq_cst, WIDEST);                          \
  }

#define FLAG(SPACE)                                                                            \
  THREE_FORMS(bool, atomic_flag_test_and_set, (volatile SPACE atomic_flag * object), (object), \
              __opencl_atomic_exchange(object, 1, order, WIDEST))                              \
  THREE_FORMS(void, atomic_flag_clear, (volatile SPACE atomic_flag * object), (object),        \
              __opencl_atomic_store(object, 0, order, WIDEST))

#define FOR_ATOMIC_TYPES(F, ...) \
  F(int, __VA_ARGS__)            \
  F(uint, __VA_ARGS__) F(long, __VA_ARGS__) F(ulong, __VA_ARGS__) F(float, __VA_ARGS__) F(double, __VA_ARGS__)

// The types as wide as a pointer are other names for long and ulong; they also take operands of the other sign.
#define ATOMICS_IN(SPACE)                       \
  FOR_ATOMIC_TYPES(ACCESSES, SPACE)             \
  ACCESSES(half, SPACE)                         \
  FOR_FLOAT_TYPES(FLOAT_ARITHMETIC, SPACE)      \
  FETCH_AND_MODIFY(int, int, SPACE)             \
  FETCH_AND_MODIFY(uint, uint, SPACE)           \
  FETCH_AND_MODIFY(long, long, SPACE)           \
  FETCH_AND_MODIFY(ulong, ulong, SPACE)         \
  FETCH_AND_MODIFY(uintptr_t, ptrdiff_t, SPACE) \
  FETCH_AND_MODIFY(intptr_t, uintptr_t, SPACE)  \
  FLAG(SPACE)                                   \
  HALF_STORES(SPACE)
ATOMICS_IN(generic)
ATOMICS_IN(global)
ATOMICS_IN(local)

// The weak form never fails spuriously either, so that a kernel's results are repeatable.
#define COMPARE_EXCHANGE(NAME, PARAMETERS)                                                          \
  BUILTIN bool NAME##_explicit(UNPACK PARAMETERS, memory_order success, memory_order failure,       \
                               UNUSED_PARAMETER memory_scope scope) {                               \
    return compare_exchange(object, expected, desired, success, failure);                           \
  }                                                                                                 \
  BUILTIN bool NAME##_explicit(UNPACK PARAMETERS, memory_order success, memory_order failure) {     \
    return compare_exchange(object, expected, desired, success, failure);                           \
  }                                                                                                 \
  BUILTIN bool NAME(UNPACK PARAMETERS) {                                                            \
    return compare_exchange(object, expected, desired, memory_order_seq_cst, memory_order_seq_cst); \
  }
#define COMPARE_EXCHANGES_OF(PARAMETERS)                                                                 \
  HELPER bool compare_exchange(UNPACK PARAMETERS, memory_order success, memory_order failure) {          \
    return __opencl_atomic_compare_exchange_strong(object, expected, desired, success, failure, WIDEST); \
  }                                                                                                      \
  COMPARE_EXCHANGE(atomic_compare_exchange_strong, PARAMETERS)                                           \
  COMPARE_EXCHANGE(atomic_compare_exchange_weak, PARAMETERS)
#define COMPARE_EXCHANGES(T, SPACE, EXPECTED_SPACE) \
  COMPARE_EXCHANGES_OF((volatile SPACE atomic_##T * object, EXPECTED_SPACE T * expected, T desired))
FOR_ATOMIC_TYPES(COMPARE_EXCHANGES, generic, generic)
FOR_ATOMIC_TYPES(COMPARE_EXCHANGES, global, global)
FOR_ATOMIC_TYPES(COMPARE_EXCHANGES, global, local)
FOR_ATOMIC_TYPES(COMPARE_EXCHANGES, global, private)
FOR_ATOMIC_TYPES(COMPARE_EXCHANGES, local, global)
FOR_ATOMIC_TYPES(COMPARE_EXCHANGES, local, local)
FOR_ATOMIC_TYPES(COMPARE_EXCHANGES, local, private)

// The work-items of a group share a thread, so among them only the compiler could reorder accesses.
BUILTIN void atomic_work_item_fence(UNUSED_PARAMETER cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
  if (scope == memory_scope_device || scope == memory_scope_all_devices) {
    __atomic_thread_fence(order);
  } else {
    __atomic_signal_fence(order);
  }
}
