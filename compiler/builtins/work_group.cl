// Work-group collective functions (OpenCL C 3.0, 6.15.16).
#include "compiler/builtins/intrinsics.h"

static uint team_rank(void) { return get_local_linear_id(); }
static uint team_size(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }
static void team_wait(void) { __refcl_work_group_barrier(0); }

#include "compiler/builtins/collective.h"

COLLECTIVES(work_group)

#define WORK_GROUP_BROADCAST(T, ...)                                                                               \
  BUILTIN T work_group_broadcast(T a, size_t x) { return team_broadcast(a, x); }                                   \
  BUILTIN T work_group_broadcast(T a, size_t x, size_t y) { return team_broadcast(a, y * get_local_size(0) + x); } \
  BUILTIN T work_group_broadcast(T a, size_t x, size_t y, size_t z) {                                              \
    return work_group_broadcast(a, x, z * get_local_size(1) + y);                                                  \
  }
FOR_COLLECTIVE_TYPES(WORK_GROUP_BROADCAST, )
