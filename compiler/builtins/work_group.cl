// Work-group collective functions (OpenCL C 3.0, 6.15.16).
//
// Each function waits twice, and only between the two waits does a work-item touch another's exchange slot, and
// slots of different sizes do not overlap. So one call cannot disturb the next.
#include "compiler/builtins/families.h"
#include "compiler/builtins/intrinsics.h"

#define FOR_COLLECTIVE_TYPES(F, ...) \
  F(int, __VA_ARGS__) F(uint, __VA_ARGS__) F(long, __VA_ARGS__) F(ulong, __VA_ARGS__) FOR_FLOAT_TYPES(F, __VA_ARGS__)

#define SLOTS(T) ((local T*)__refcl_exchange_slots(sizeof(T)))
#define OWN_SLOT(T) (SLOTS(T) + get_local_linear_id())

static uint group_size(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

// A rank outside the group is the program's error. It reads the last slot, not beyond it.
#define BROADCAST(T, ...)                                           \
  HELPER T broadcast(T x, size_t rank) {                            \
    *OWN_SLOT(T) = x;                                               \
    __refcl_work_group_barrier(0);                                  \
    const T chosen = SLOTS(T)[min(rank, (size_t)group_size() - 1)]; \
    __refcl_work_group_barrier(0);                                  \
    return chosen;                                                  \
  }
FOR_COLLECTIVE_TYPES(BROADCAST, )

#define EIGHT_SLOTS(T, ...) typedef T##8 Eight_##T __attribute__((aligned(sizeof(T))));
FOR_COLLECTIVE_TYPES(EIGHT_SLOTS, )

// Groups are small, and setting up an unrolled loop would take longer than this one.
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)")

// These replace each of a group's values with that work-item's result. The order in which they combine is fixed, and
// with it how sums round. Each is a call, so that it stays apart from the vector code that makes it.
#define FOLDS(T, OPERATION, COMBINE, IDENTITY)                                                          \
  __attribute__((noinline)) static void reduce_##OPERATION##_##T(local T* slots, uint size) {           \
    local Eight_##T* eights = (local Eight_##T*)slots;                                                  \
    T total = slots[0];                                                                                 \
    if (size >= 8) {                                                                                    \
      T##8 totals = eights[0];                                                                          \
      ROLLED for (uint i = 1; i < size / 8; ++i) totals = COMBINE(totals, eights[i]);                   \
      const T##4 four = COMBINE(totals.lo, totals.hi);                                                  \
      const T##2 two = COMBINE(four.lo, four.hi);                                                       \
      total = COMBINE(two.lo, two.hi);                                                                  \
    }                                                                                                   \
    ROLLED for (uint i = size >= 8 ? size / 8 * 8 : 1; i < size; ++i) total = COMBINE(total, slots[i]); \
    ROLLED for (uint i = 0; i < size / 8; ++i) eights[i] = total;                                       \
    ROLLED for (uint i = size / 8 * 8; i < size; ++i) slots[i] = total;                                 \
  }                                                                                                     \
  __attribute__((noinline)) static void scan_inclusive_##OPERATION##_##T(local T* slots, uint size) {   \
    T total = slots[0];                                                                                 \
    for (uint i = 1; i < size; ++i) slots[i] = total = COMBINE(total, slots[i]);                        \
  }                                                                                                     \
  __attribute__((noinline)) static void scan_exclusive_##OPERATION##_##T(local T* slots, uint size) {   \
    T total = slots[0];                                                                                 \
    slots[0] = IDENTITY;                                                                                \
    for (uint i = 1; i < size; ++i) {                                                                   \
      const T next = COMBINE(total, slots[i]);                                                          \
      slots[i] = total;                                                                                 \
      total = next;                                                                                     \
    }                                                                                                   \
  }

#define SUM(a, b) ((a) + (b))
#define INTEGER_FOLDS(T) FOLDS(T, min, min, HIGHEST(T)) FOLDS(T, max, max, LOWEST(T))
#define FLOAT_FOLDS(T, ...) FOLDS(T, add, SUM, 0) FOLDS(T, min, fmin, HIGHEST(T)) FOLDS(T, max, fmax, LOWEST(T))
INTEGER_FOLDS(int)
INTEGER_FOLDS(uint)
INTEGER_FOLDS(long)
INTEGER_FOLDS(ulong)
FOLDS(uint, add, SUM, 0)
FOLDS(ulong, add, SUM, 0)
FOR_FLOAT_TYPES(FLOAT_FOLDS, )

// The group's first work-item folds the values, as the type SLOT.
#define COLLECTIVE(T, SLOT, NAME)                                                \
  BUILTIN T work_group_##NAME(T x) {                                             \
    *OWN_SLOT(SLOT) = x;                                                         \
    __refcl_work_group_barrier(0);                                               \
    if (get_local_linear_id() == 0) NAME##_##SLOT(OWN_SLOT(SLOT), group_size()); \
    __refcl_work_group_barrier(0);                                               \
    return *OWN_SLOT(SLOT);                                                      \
  }
#define OPERATION(T, SLOT, NAME)             \
  COLLECTIVE(T, SLOT, reduce_##NAME)         \
  COLLECTIVE(T, SLOT, scan_inclusive_##NAME) \
  COLLECTIVE(T, SLOT, scan_exclusive_##NAME)

// Integers are added as unsigned ones, which wrap.
#define OPERATIONS(T, ADDEND) \
  OPERATION(T, ADDEND, add)   \
  OPERATION(T, T, min)        \
  OPERATION(T, T, max)
#define FLOAT_OPERATIONS(T, ...) OPERATIONS(T, T)

OPERATIONS(int, uint)
OPERATIONS(uint, uint)
OPERATIONS(long, ulong)
OPERATIONS(ulong, ulong)
FOR_FLOAT_TYPES(FLOAT_OPERATIONS, )

// For SPV_KHR_uniform_group_instructions. OpenCL C does not declare these.
#define PRODUCT(a, b) ((a) * (b))
#define BOTH(a, b) ((a) & (b))
#define EITHER(a, b) ((a) | (b))
#define PRODUCTS(T, ...) FOLDS(T, mul, PRODUCT, 1) OPERATION(T, T, mul)
#define BITWISE(T) FOLDS(T, and, BOTH, HIGHEST(T)) FOLDS(T, or, EITHER, 0) OPERATION(T, T, and) OPERATION(T, T, or)
PRODUCTS(uint)
PRODUCTS(ulong)
FOR_FLOAT_TYPES(PRODUCTS, )
BITWISE(uint)
BITWISE(ulong)

BUILTIN int work_group_all(int predicate) { return work_group_reduce_min((int)(predicate != 0)); }
BUILTIN int work_group_any(int predicate) { return work_group_reduce_max((int)(predicate != 0)); }

#define WORK_GROUP_BROADCAST(T, ...)                                                                          \
  BUILTIN T work_group_broadcast(T a, size_t x) { return broadcast(a, x); }                                   \
  BUILTIN T work_group_broadcast(T a, size_t x, size_t y) { return broadcast(a, y * get_local_size(0) + x); } \
  BUILTIN T work_group_broadcast(T a, size_t x, size_t y, size_t z) {                                         \
    return work_group_broadcast(a, x, z * get_local_size(1) + y);                                             \
  }
FOR_COLLECTIVE_TYPES(WORK_GROUP_BROADCAST, )
