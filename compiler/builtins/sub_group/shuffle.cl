// cl_khr_subgroup_shuffle, cl_khr_subgroup_shuffle_relative and cl_khr_subgroup_rotate.
#include "compiler/builtins/sub_group/calls.h"

// The remainder is never negative, also where the size is no power of two.
HELPER uint rotated(uint id, int delta, uint size) {
  if ((size & (size - 1)) == 0) return (id + delta) & (size - 1);
  return (id + size + delta % (int)size) % size;
}

#define RELATIVE_SHUFFLES(T, ...)                                                                                      \
  BUILTIN T sub_group_shuffle_up(T x, uint delta) { return value_of(x, delta <= OWN_ID ? OWN_ID - delta : UINT_MAX); } \
  BUILTIN T sub_group_shuffle_down(T x, uint delta) { return value_of(x, add_sat(OWN_ID, delta)); }                    \
  BUILTIN T sub_group_rotate(T x, int delta) { return value_of(x, rotated(OWN_ID, delta, get_max_sub_group_size())); } \
  BUILTIN T sub_group_clustered_rotate(T x, int delta, uint size) {                                                    \
    size = valid_cluster_size(size);                                                                                   \
    return value_of(x, (OWN_ID & -size) + rotated(OWN_ID, delta, size));                                               \
  }                                                                                                                    \
  SHUFFLES(, T, sub_group)
FOR_ALL_TYPES(RELATIVE_SHUFFLES, )
