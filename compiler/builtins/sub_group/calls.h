// The sub-group call (abi/sub_group_call.h) for each type, and the families of functions that are made of it.
#pragma once

#include "compiler/abi/sub_group_call.h"
#include "compiler/builtins/families.h"
#include "compiler/builtins/intrinsics.h"

// The passes replace these, as they do the other intrinsics.
#define DECLARE_CALL(U, BITS)                                                                          \
  __attribute__((convergent)) U __refcl_sub_group_call_##BITS(U value, uint argument, uint operation); \
  HELPER U call_sub_group(U value, uint argument, uint operation) {                                    \
    return __refcl_sub_group_call_##BITS(value, argument, operation);                                  \
  }
DECLARE_CALL(uchar, 8)
DECLARE_CALL(ushort, 16)
DECLARE_CALL(uint, 32)
DECLARE_CALL(ulong, 64)

#define KIND_OF(T) ((T)0.5f != 0 ? REFCL_FLOATING : (T)(-1) < 0 ? REFCL_SIGNED : REFCL_UNSIGNED)
#define CALL(T, x, argument, ACTION, COMBINER)                             \
  BITS_AS(T, ,                                                             \
          call_sub_group(BITS_AS(UNSIGNED(T), , (T)(x)), (uint)(argument), \
                         REFCL_SUB_GROUP_OPERATION(ACTION, COMBINER, KIND_OF(T), sizeof(T))))

#define OWN_ID get_sub_group_local_id()

// The `x` of the work-item `source`, or zeros if that is not active.
#define VECTOR_VALUE_OF(N, T)                                                        \
  HELPER T##N value_of(T##N x, uint source) {                                        \
    _Pragma("unroll") for (uint i = 0; i < N; ++i) x[i] = value_of((T)x[i], source); \
    return x;                                                                        \
  }
#define VALUE_OF(T, ...)                                                                       \
  HELPER T value_of(T x, uint source) { return CALL(T, x, source, REFCL_SHUFFLE, REFCL_ADD); } \
  FOR_VECTOR_SIZES(VECTOR_VALUE_OF, T)
FOR_ALL_TYPES(VALUE_OF, )

// An id outside the sub-group is the program's error. It stands for the last work-item.
#define BROADCAST(N, T, NAME) \
  BUILTIN T##N NAME(T##N x, uint source) { return value_of(x, min(source, get_sub_group_size() - 1)); }

#define SHUFFLES(N, T, PREFIX)                                                       \
  BUILTIN T##N PREFIX##_shuffle(T##N x, uint source) { return value_of(x, source); } \
  BUILTIN T##N PREFIX##_shuffle_xor(T##N x, uint mask) { return value_of(x, OWN_ID ^ mask); }

// PREFIX_reduce_NAME and the two scans. `operand` is what is combined, in terms of `x`.
#define FOLDS(T, PREFIX, NAME, COMBINER, operand)                                                                  \
  BUILTIN T PREFIX##_reduce_##NAME(T x) { return CALL(T, operand, get_sub_group_size(), REFCL_REDUCE, COMBINER); } \
  BUILTIN T PREFIX##_scan_inclusive_##NAME(T x) { return CALL(T, operand, 0, REFCL_SCAN_INCLUSIVE, COMBINER); }    \
  BUILTIN T PREFIX##_scan_exclusive_##NAME(T x) { return CALL(T, operand, 0, REFCL_SCAN_EXCLUSIVE, COMBINER); }
#define CORE_FOLDS(T, PREFIX) \
  FOLDS(T, PREFIX, add, REFCL_ADD, x) FOLDS(T, PREFIX, min, REFCL_MIN, x) FOLDS(T, PREFIX, max, REFCL_MAX, x)

// The 32 bits of a ballot from the work-item `first` on. The size of sub-groups is a constant of the kernel's code.
HELPER uint ballot_word(int predicate, uint first) {
  return first < __refcl_sub_group_size() ? CALL(uint, predicate != 0, first, REFCL_BALLOT, REFCL_ADD) : 0;
}

HELPER uint4 ballot(int predicate) {
  const uint x = ballot_word(predicate, 0);
  const uint y = ballot_word(predicate, 32);
  const uint z = ballot_word(predicate, 64);
  return (uint4)(x, y, z, ballot_word(predicate, 96));
}

HELPER bool is_any(int predicate) {
  if (__refcl_sub_group_size() <= 32) return ballot_word(predicate, 0) != 0;
  return CALL(uchar, predicate != 0, get_sub_group_size(), REFCL_REDUCE, REFCL_OR) != 0;
}

// Any other size than a power of two within the sub-group is the program's error.
HELPER uint valid_cluster_size(uint size) {
  return 1U << (31 - __builtin_clz(__builtin_elementwise_min(size, __refcl_sub_group_size()) | 1));
}
