// Synchronization functions and the legacy memory fences.
#include "compiler/builtins/families.h"
#include "compiler/builtins/intrinsics.h"

// One thread runs a whole work-group, so only a scope beyond the group needs the processor's help.
HELPER void release_to(memory_scope scope) {
  if (scope != memory_scope_sub_group && scope != memory_scope_work_group) __atomic_thread_fence(__ATOMIC_RELEASE);
}

HELPER void acquire_from(memory_scope scope) {
  if (scope != memory_scope_sub_group && scope != memory_scope_work_group) __atomic_thread_fence(__ATOMIC_ACQUIRE);
}

#define BARRIER(name)                                                    \
  BUILTIN void name(cl_mem_fence_flags flags) { __refcl_##name(flags); } \
  BUILTIN void name(cl_mem_fence_flags flags, memory_scope scope) {      \
    release_to(scope);                                                   \
    __refcl_##name(flags);                                               \
    acquire_from(scope);                                                 \
  }
BARRIER(work_group_barrier)
BARRIER(sub_group_barrier)

BUILTIN void barrier(cl_mem_fence_flags flags) { __refcl_work_group_barrier(flags); }

#define FENCE(name, order)                        \
  BUILTIN void name(cl_mem_fence_flags flags) {   \
    if (flags != 0) __atomic_thread_fence(order); \
  }
FENCE(mem_fence, __ATOMIC_ACQ_REL)
FENCE(read_mem_fence, __ATOMIC_ACQUIRE)
FENCE(write_mem_fence, __ATOMIC_RELEASE)

// In units of the capacity, the three arrays lie from 2 to 4, from 4 to 8, and from 8 to 16.
local void* __refcl_exchange_slots(size_t size) {
  return (local char*)__refcl_group()->exchange_slots + size * __refcl_group()->capacity;
}
