// Address space qualifier functions. All spaces share the host's addresses, so the address tells the space.
#include "compiler/builtins/families.h"
#include "compiler/builtins/intrinsics.h"

// The end counts, since a pointer may be one past its object.
HELPER bool is_within(const generic void* pointer, size_t begin, size_t end) {
  return (size_t)pointer - begin <= end - begin;
}

HELPER bool is_local(const generic void* pointer) {
  return is_within(pointer, __refcl_group()->local_variables, __refcl_group()->local_end);
}

HELPER bool is_private(const generic void* pointer) {
  constant struct refcl_group* group = __refcl_group();
  return is_within(pointer, group->stack_begin, group->stack_end) ||
         is_within(pointer, group->private_memory, group->private_end);
}

// Clang turns to_global and its kin into calls of these.
global void* __to_global(generic void* pointer) {
  return is_local(pointer) || is_private(pointer) ? 0 : (global void*)pointer;
}
local void* __to_local(generic void* pointer) { return is_local(pointer) ? (local void*)pointer : 0; }
__private void* __to_private(generic void* pointer) { return is_private(pointer) ? (private void*)pointer : 0; }

HELPER cl_mem_fence_flags fence_for(const generic void* pointer) {
  return is_local(pointer) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

BUILTIN cl_mem_fence_flags get_fence(generic void* pointer) { return fence_for(pointer); }
BUILTIN cl_mem_fence_flags get_fence(const generic void* pointer) { return fence_for(pointer); }
