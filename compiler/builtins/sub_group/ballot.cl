// cl_khr_subgroup_ballot and cl_khr_subgroup_non_uniform_vote.
#include "compiler/builtins/sub_group/calls.h"

// The words that no work-item has a bit in are known to be empty, and so cost nothing.
HELPER uint word_below(uint end, uint first) {
  if (first >= __refcl_sub_group_size()) return 0;
  const uint count = __builtin_elementwise_sub_sat(end, first);
  return count >= 32 ? ~0U : ~(~0U << count);
}

HELPER uint4 bits_below(uint end) {
  return (uint4)(word_below(end, 0), word_below(end, 32), word_below(end, 64), word_below(end, 96));
}

HELPER uint4 possible_bits(void) { return bits_below(get_max_sub_group_size()); }

HELPER uint count(uint4 bits) { return popcount(bits.x) + popcount(bits.y) + popcount(bits.z) + popcount(bits.w); }

// Without a bit, these give 128 and UINT_MAX.
HELPER uint lowest(uint4 bits) {
  return bits.x != 0 ? ctz(bits.x) : bits.y != 0 ? 32 + ctz(bits.y) : bits.z != 0 ? 64 + ctz(bits.z) : 96 + ctz(bits.w);
}
HELPER uint highest(uint4 bits) {
  return bits.w != 0   ? 127 - clz(bits.w)
         : bits.z != 0 ? 95 - clz(bits.z)
         : bits.y != 0 ? 63 - clz(bits.y)
                       : 31 - clz(bits.x);
}

HELPER int bit(uint4 bits, uint index) {
  return (index < 32 ? bits.x : index < 64 ? bits.y : index < 96 ? bits.z : bits.w) >> index & 1;
}

HELPER uint first_active(void) { return lowest(ballot(1)); }

BUILTIN uint4 sub_group_ballot(int predicate) { return ballot(predicate); }
BUILTIN int sub_group_inverse_ballot(uint4 bits) { return bit(bits, OWN_ID); }
BUILTIN int sub_group_ballot_bit_extract(uint4 bits, uint index) { return bit(bits, index); }
BUILTIN uint sub_group_ballot_bit_count(uint4 bits) { return count(bits & possible_bits()); }
BUILTIN uint sub_group_ballot_inclusive_scan(uint4 bits) { return count(bits & bits_below(OWN_ID + 1)); }
BUILTIN uint sub_group_ballot_exclusive_scan(uint4 bits) { return count(bits & bits_below(OWN_ID)); }
BUILTIN uint sub_group_ballot_find_lsb(uint4 bits) { return lowest(bits & possible_bits()); }
BUILTIN uint sub_group_ballot_find_msb(uint4 bits) { return highest(bits & possible_bits()); }

BUILTIN uint4 get_sub_group_eq_mask(void) { return bits_below(OWN_ID + 1) & ~bits_below(OWN_ID); }
BUILTIN uint4 get_sub_group_ge_mask(void) { return possible_bits() & ~bits_below(OWN_ID); }
BUILTIN uint4 get_sub_group_gt_mask(void) { return possible_bits() & ~bits_below(OWN_ID + 1); }
BUILTIN uint4 get_sub_group_le_mask(void) { return bits_below(OWN_ID + 1); }
BUILTIN uint4 get_sub_group_lt_mask(void) { return bits_below(OWN_ID); }

#define BROADCASTS(N, T)                                                                            \
  BUILTIN T##N sub_group_non_uniform_broadcast(T##N x, uint source) { return value_of(x, source); } \
  BUILTIN T##N sub_group_broadcast_first(T##N x) { return value_of(x, first_active()); }
FOR_EACH_FORM(FOR_ALL_TYPES, FOR_ALL_SIZES, BROADCASTS)

BUILTIN int sub_group_elect(void) { return OWN_ID == first_active(); }
BUILTIN int sub_group_non_uniform_all(int predicate) { return !is_any(!predicate); }
BUILTIN int sub_group_non_uniform_any(int predicate) { return is_any(predicate); }

#define ALL_EQUAL(T, ...) \
  BUILTIN int sub_group_non_uniform_all_equal(T x) { return !is_any(x != value_of(x, first_active())); }
FOR_ALL_TYPES(ALL_EQUAL, )
