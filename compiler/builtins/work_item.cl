// Work-item functions, those for sub-groups too. A sub-group is a run of consecutive local linear ids.
#include "compiler/builtins/families.h"
#include "compiler/builtins/intrinsics.h"

// A dimension that the NDRange does not have is one of size 1.
#define PER_DIMENSION(name, field, otherwise) \
  BUILTIN size_t name(uint dimension) { return dimension < 3 ? __refcl_group()->field[dimension] : otherwise; }
PER_DIMENSION(get_global_size, global_size, 1)
PER_DIMENSION(get_global_offset, global_offset, 0)
PER_DIMENSION(get_local_size, local_size, 1)
PER_DIMENSION(get_enqueued_local_size, enqueued_local_size, 1)
PER_DIMENSION(get_num_groups, group_count, 1)
PER_DIMENSION(get_group_id, id, 0)

HELPER size_t local_id(uint dimension) {
  const size_t x = __refcl_local_id_x();
  const size_t y = __refcl_local_id_y();
  const size_t z = __refcl_local_id_z();
  return dimension == 0 ? x : dimension == 1 ? y : dimension == 2 ? z : 0;
}

HELPER size_t global_id(uint dimension) {
  return dimension < 3 ? __refcl_group()->first_global_id[dimension] + local_id(dimension) : 0;
}

HELPER size_t global_id_without_offset(uint dimension) {
  return global_id(dimension) - __refcl_group()->global_offset[dimension];
}

HELPER uint items_in_group(void) {
  constant size_t* size = __refcl_group()->local_size;
  return size[0] * size[1] * size[2];
}

HELPER uint sub_groups_in(uint items) { return (items + __refcl_sub_group_size() - 1) / __refcl_sub_group_size(); }

HELPER uint sub_group_id(void) { return (uint)__refcl_local_linear_id() / __refcl_sub_group_size(); }

BUILTIN uint get_work_dim(void) { return __refcl_group()->work_dim; }
BUILTIN size_t get_local_id(uint dimension) { return local_id(dimension); }
BUILTIN size_t get_global_id(uint dimension) { return global_id(dimension); }
BUILTIN size_t get_local_linear_id(void) { return __refcl_local_linear_id(); }

BUILTIN size_t get_global_linear_id(void) {
  constant size_t* size = __refcl_group()->global_size;
  return (global_id_without_offset(2) * size[1] + global_id_without_offset(1)) * size[0] + global_id_without_offset(0);
}

BUILTIN uint get_sub_group_size(void) {
  const uint rest = items_in_group() - sub_group_id() * __refcl_sub_group_size();
  return __builtin_elementwise_min(rest, __refcl_sub_group_size());
}

BUILTIN uint get_max_sub_group_size(void) {
  return __builtin_elementwise_min((uint)__refcl_group()->capacity, __refcl_sub_group_size());
}

BUILTIN uint get_num_sub_groups(void) { return sub_groups_in(items_in_group()); }
BUILTIN uint get_enqueued_num_sub_groups(void) { return sub_groups_in(__refcl_group()->capacity); }
BUILTIN uint get_sub_group_id(void) { return sub_group_id(); }
BUILTIN uint get_sub_group_local_id(void) { return (uint)__refcl_local_linear_id() % __refcl_sub_group_size(); }
