// What work-group and sub-group collective functions have in common. The including file defines the team of work-items
// that takes part, whose local linear ids are consecutive:
//
//   uint team_rank(void)    this work-item's place in the team
//   uint team_size(void)
//   void team_wait(void)    a barrier for the team
//
// Each function waits twice, and only between the two waits does a work-item touch another's exchange slot, and
// slots of different sizes do not overlap. So one call cannot disturb the next, nor a sub-group's call that of another.
#pragma once

#include "compiler/builtins/families.h"
#include "compiler/builtins/intrinsics.h"

#define FOR_COLLECTIVE_TYPES(F, ...) \
  F(int, __VA_ARGS__) F(uint, __VA_ARGS__) F(long, __VA_ARGS__) F(ulong, __VA_ARGS__) FOR_FLOAT_TYPES(F, __VA_ARGS__)

#define OWN_SLOT(T) ((local T*)__refcl_exchange_slots(sizeof(T)) + get_local_linear_id())

// A rank outside the team is the program's error. It reads the last slot, not beyond it.
#define BROADCAST(T, ...)                                                             \
  HELPER T team_broadcast(T x, size_t rank) {                                         \
    *OWN_SLOT(T) = x;                                                                 \
    team_wait();                                                                      \
    const T chosen = (OWN_SLOT(T) - team_rank())[min(rank, (size_t)team_size() - 1)]; \
    team_wait();                                                                      \
    return chosen;                                                                    \
  }
FOR_COLLECTIVE_TYPES(BROADCAST, )

#define EIGHT_SLOTS(T, ...) typedef T##8 Eight_##T __attribute__((aligned(sizeof(T))));
FOR_COLLECTIVE_TYPES(EIGHT_SLOTS, )

// Teams are small, and setting up an unrolled loop would take longer than this one.
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)")

// These replace each of a team's values with that work-item's result. The order in which they combine is fixed, and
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

// The team's first work-item folds the values, as the type SLOT.
#define COLLECTIVE(PREFIX, T, SLOT, NAME)                             \
  BUILTIN T PREFIX##_##NAME(T x) {                                    \
    *OWN_SLOT(SLOT) = x;                                              \
    team_wait();                                                      \
    if (team_rank() == 0) NAME##_##SLOT(OWN_SLOT(SLOT), team_size()); \
    team_wait();                                                      \
    return *OWN_SLOT(SLOT);                                           \
  }
#define OPERATION(PREFIX, T, SLOT, NAME)             \
  COLLECTIVE(PREFIX, T, SLOT, reduce_##NAME)         \
  COLLECTIVE(PREFIX, T, SLOT, scan_inclusive_##NAME) \
  COLLECTIVE(PREFIX, T, SLOT, scan_exclusive_##NAME)

// Integers are added as unsigned ones, which wrap.
#define OPERATIONS(T, ADDEND, PREFIX) \
  OPERATION(PREFIX, T, ADDEND, add)   \
  OPERATION(PREFIX, T, T, min)        \
  OPERATION(PREFIX, T, T, max)
#define FLOAT_OPERATIONS(T, PREFIX) OPERATIONS(T, T, PREFIX)

// Reductions, scans and votes, named PREFIX_reduce_add and so on.
#define COLLECTIVES(PREFIX)                                                                      \
  OPERATIONS(int, uint, PREFIX)                                                                  \
  OPERATIONS(uint, uint, PREFIX)                                                                 \
  OPERATIONS(long, ulong, PREFIX)                                                                \
  OPERATIONS(ulong, ulong, PREFIX)                                                               \
  FOR_FLOAT_TYPES(FLOAT_OPERATIONS, PREFIX)                                                      \
  BUILTIN int PREFIX##_all(int predicate) { return PREFIX##_reduce_min((int)(predicate != 0)); } \
  BUILTIN int PREFIX##_any(int predicate) { return PREFIX##_reduce_max((int)(predicate != 0)); }
