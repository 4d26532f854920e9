// cl_khr_subgroup_non_uniform_arithmetic and cl_khr_subgroup_clustered_reduce.
#include "compiler/builtins/sub_group/calls.h"

#define OPERATION(T, NAME, COMBINER, operand)                                           \
  FOLDS(T, sub_group_non_uniform, NAME, COMBINER, operand)                              \
  BUILTIN T sub_group_clustered_reduce_##NAME(T x, uint size) {                         \
    return CALL(T, operand, valid_cluster_size(size), REFCL_REDUCE_CLUSTERS, COMBINER); \
  }

#define ARITHMETIC(T, ...)        \
  OPERATION(T, add, REFCL_ADD, x) \
  OPERATION(T, mul, REFCL_MUL, x) OPERATION(T, min, REFCL_MIN, x) OPERATION(T, max, REFCL_MAX, x)
FOR_ALL_TYPES(ARITHMETIC, )

#define BITWISE(T, ...) OPERATION(T, and, REFCL_AND, x) OPERATION(T, or, REFCL_OR, x) OPERATION(T, xor, REFCL_XOR, x)
FOR_INTEGER_TYPES(BITWISE, )

// The results are 0 or 1, so `and` is a product, whose exclusive scan starts with 1.
OPERATION(int, logical_and, REFCL_MUL, x != 0)
OPERATION(int, logical_or, REFCL_OR, x != 0)
OPERATION(int, logical_xor, REFCL_XOR, x != 0)
