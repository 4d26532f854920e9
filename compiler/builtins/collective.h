// What work-group and sub-group collective functions have in common. The including file defines the team of work-items
// that takes part, whose local linear ids are consecutive:
//
//   uint team_rank(void)    this work-item's place in the team
//   uint team_size(void)
//   void team_wait(void)    a barrier for the team
//
// Each function waits twice, and only between the two waits does a work-item touch another's exchange slot. So one
// call cannot disturb the next, nor a sub-group's call that of another.
#pragma once

#include "compiler/builtins/families.h"
#include "compiler/builtins/intrinsics.h"

#define FOR_COLLECTIVE_TYPES(F, ...) \
  F(int, __VA_ARGS__) F(uint, __VA_ARGS__) F(long, __VA_ARGS__) F(ulong, __VA_ARGS__) FOR_FLOAT_TYPES(F, __VA_ARGS__)

#define TO_SLOT(T, x) BITS_AS(UNSIGNED(T), , x)
#define FROM_SLOT(T, bits) BITS_AS(T, , (UNSIGNED(T))(bits))

HELPER local ulong* own_slot(void) { return __refcl_exchange_slots() + get_local_linear_id(); }

// A rank outside the team is the program's error. It reads the last slot, not beyond it.
#define BROADCAST(T, ...)                                                              \
  HELPER T team_broadcast(T x, size_t rank) {                                          \
    *own_slot() = TO_SLOT(T, x);                                                       \
    team_wait();                                                                       \
    const ulong bits = (own_slot() - team_rank())[min(rank, (size_t)team_size() - 1)]; \
    team_wait();                                                                       \
    return FROM_SLOT(T, bits);                                                         \
  }
FOR_COLLECTIVE_TYPES(BROADCAST, )

enum fold { REDUCE, SCAN_INCLUSIVE, SCAN_EXCLUSIVE };

// The first work-item combines all values from left to right, which fixes how floating-point sums round, and leaves
// each work-item's result in that work-item's slot.
// That is a call, so that it stays scalar in vector code.
#define FOLD(PREFIX, T, OPERATION, COMBINE, IDENTITY)                                                           \
  __attribute__((noinline)) static void fold_##OPERATION##_##T(local ulong* slots, uint size, enum fold fold) { \
    T total = FROM_SLOT(T, slots[0]);                                                                           \
    if (fold == REDUCE) {                                                                                       \
      for (uint i = 1; i < size; ++i) total = COMBINE(total, FROM_SLOT(T, slots[i]));                           \
      for (uint i = 0; i < size; ++i) slots[i] = TO_SLOT(T, total);                                             \
      return;                                                                                                   \
    }                                                                                                           \
    if (fold == SCAN_EXCLUSIVE) slots[0] = TO_SLOT(T, (T)IDENTITY);                                             \
    for (uint i = 1; i < size; ++i) {                                                                           \
      const T before = total;                                                                                   \
      total = COMBINE(total, FROM_SLOT(T, slots[i]));                                                           \
      slots[i] = fold == SCAN_EXCLUSIVE ? TO_SLOT(T, before) : TO_SLOT(T, total);                               \
    }                                                                                                           \
  }                                                                                                             \
  HELPER T team_##OPERATION(T x, enum fold fold) {                                                              \
    *own_slot() = TO_SLOT(T, x);                                                                                \
    team_wait();                                                                                                \
    if (team_rank() == 0) fold_##OPERATION##_##T(own_slot(), team_size(), fold);                                \
    team_wait();                                                                                                \
    return FROM_SLOT(T, *own_slot());                                                                           \
  }                                                                                                             \
  BUILTIN T PREFIX##_reduce_##OPERATION(T x) { return team_##OPERATION(x, REDUCE); }                            \
  BUILTIN T PREFIX##_scan_inclusive_##OPERATION(T x) { return team_##OPERATION(x, SCAN_INCLUSIVE); }            \
  BUILTIN T PREFIX##_scan_exclusive_##OPERATION(T x) { return team_##OPERATION(x, SCAN_EXCLUSIVE); }

#define FOLDS(T, PREFIX, ADD, MIN, MAX) \
  FOLD(PREFIX, T, add, ADD, 0)          \
  FOLD(PREFIX, T, min, MIN, HIGHEST(T)) \
  FOLD(PREFIX, T, max, MAX, LOWEST(T))

#define WRAPPING_SUM(a, b) ((ulong)(a) + (ulong)(b))
#define FLOAT_SUM(a, b) ((a) + (b))

// Reductions, scans and votes, named PREFIX_reduce_add and so on.
#define COLLECTIVES(PREFIX)                                                            \
  FOLDS(int, PREFIX, WRAPPING_SUM, min, max)                                           \
  FOLDS(uint, PREFIX, WRAPPING_SUM, min, max)                                          \
  FOLDS(long, PREFIX, WRAPPING_SUM, min, max)                                          \
  FOLDS(ulong, PREFIX, WRAPPING_SUM, min, max)                                         \
  FOR_FLOAT_TYPES(FOLDS, PREFIX, FLOAT_SUM, fmin, fmax)                                \
  BUILTIN int PREFIX##_all(int predicate) { return team_min(predicate != 0, REDUCE); } \
  BUILTIN int PREFIX##_any(int predicate) { return team_max(predicate != 0, REDUCE); }
