// The functions that a whole sub-group calls (OpenCL C 3.0, 6.15.20), with the types of cl_khr_subgroup_extended_types.
#include "compiler/builtins/sub_group/calls.h"

BUILTIN int sub_group_all(int predicate) { return !is_any(!predicate); }
BUILTIN int sub_group_any(int predicate) { return is_any(predicate); }

FOR_EACH_FORM(FOR_ALL_TYPES, FOR_ALL_SIZES, BROADCAST, sub_group_broadcast)
FOR_ALL_TYPES(CORE_FOLDS, sub_group)
