// The shuffles and reductions of cl_intel_subgroups, cl_intel_subgroups_char and cl_intel_subgroups_short.
// frontend/intel_declarations.cpp declares them for programs.
#include "compiler/builtins/sub_group/calls.h"

// Two sub-groups' worth of values are taken as one run, which `index` counts through.
#define INTEL_SHUFFLES(N, T)                                                           \
  SHUFFLES(N, T, intel_sub_group)                                                      \
  HELPER T##N value_in_run(T##N lower, T##N upper, uint index) {                       \
    const uint size = get_max_sub_group_size();                                        \
    const T##N from_lower = value_of(lower, index);                                    \
    const T##N from_upper = value_of(upper, index - size);                             \
    return index < size ? from_lower : from_upper;                                     \
  }                                                                                    \
  BUILTIN T##N intel_sub_group_shuffle_down(T##N current, T##N next, uint delta) {     \
    return value_in_run(current, next, OWN_ID + delta);                                \
  }                                                                                    \
  BUILTIN T##N intel_sub_group_shuffle_up(T##N previous, T##N current, uint delta) {   \
    return value_in_run(previous, current, get_max_sub_group_size() + OWN_ID - delta); \
  }

#define FOR_SMALL_TYPES(F, ...) F(char, __VA_ARGS__) F(uchar, __VA_ARGS__) F(short, __VA_ARGS__) F(ushort, __VA_ARGS__)
#define FOR_32_BIT_TYPES(F, ...) F(int, __VA_ARGS__) F(uint, __VA_ARGS__) F(float, __VA_ARGS__)
FOR_EACH_FORM(FOR_SMALL_TYPES, FOR_ALL_SIZES, INTEL_SHUFFLES)
FOR_EACH_FORM(FOR_32_BIT_TYPES, FOR_ALL_SIZES, INTEL_SHUFFLES)
INTEL_SHUFFLES(, long)
INTEL_SHUFFLES(, ulong)
INTEL_SHUFFLES(, half)
INTEL_SHUFFLES(, double)

FOR_EACH_FORM(FOR_SMALL_TYPES, FOR_ALL_SIZES, BROADCAST, intel_sub_group_broadcast)
FOR_SMALL_TYPES(CORE_FOLDS, intel_sub_group)
