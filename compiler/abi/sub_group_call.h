// The one operation that all sub-group functions are made of. Both C++ and the built-in library's OpenCL C include
// this.
//
// A call takes a value and an argument from each *active* work-item of a sub-group: each that makes the call with the
// others. Vector code does it in registers (vectorize/sub_group_calls.cpp). In other code the work-items wait, and the
// group's scheduler does it (jit/sub_group_calls.cpp). Both give the same bits.
#pragma once

enum refcl_sub_group_action {
  REFCL_MEET,             // nothing is exchanged
  REFCL_SHUFFLE,          // gives the value of the work-item that the argument names, or 0 if that is not active
  REFCL_BALLOT,           // a bit for each value that is not 0, of the 32 work-items from the argument on
  REFCL_REDUCE,           // the argument is the size of the sub-group
  REFCL_REDUCE_CLUSTERS,  // the argument is the size of a cluster
  REFCL_SCAN_INCLUSIVE,
  REFCL_SCAN_EXCLUSIVE,
};

// Values are combined in the order that docs/reference/behaviour.md gives.
enum refcl_combiner { REFCL_ADD, REFCL_MUL, REFCL_MIN, REFCL_MAX, REFCL_AND, REFCL_OR, REFCL_XOR };

enum refcl_number_kind { REFCL_UNSIGNED, REFCL_SIGNED, REFCL_FLOATING };

// An operation as one number. `size` is that of the value, in bytes.
#define REFCL_SUB_GROUP_OPERATION(action, combiner, kind, size) \
  ((action) | (combiner) << 8 | (kind) << 16 | (size) << 24)
