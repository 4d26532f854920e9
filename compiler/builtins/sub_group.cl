// Sub-group collective functions (OpenCL C 3.0, 6.15.20).
#include "compiler/builtins/intrinsics.h"

static uint team_rank(void) { return get_sub_group_local_id(); }
static uint team_size(void) { return get_sub_group_size(); }
static void team_wait(void) { __refcl_sub_group_barrier(0); }

#include "compiler/builtins/collective.h"

COLLECTIVES(sub_group)

#define SUB_GROUP_BROADCAST(T, ...) \
  BUILTIN T sub_group_broadcast(T x, uint sub_group_local_id) { return team_broadcast(x, sub_group_local_id); }
FOR_COLLECTIVE_TYPES(SUB_GROUP_BROADCAST, )
