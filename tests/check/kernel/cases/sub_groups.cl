// The functions of the sub-group extensions. Sub-groups have 8 work-items here.
#define LANE get_sub_group_local_id()

kernel void some_work_items_may_stay_away(global int* checked) {
  int right = 1;
  if (LID % 2) right = sub_group_non_uniform_reduce_add(1) == 4 && sub_group_shuffle_xor(LID, 2) == (LID ^ 2);
  for (int i = 0; i < LANE; ++i) right &= sub_group_ballot_bit_count(sub_group_ballot(1)) == 7 - i;
  checked[ID] = right && sub_group_all(1);
}

kernel void others_may_not(global int* out) {
  if (sub_group_elect()) out[ID] = sub_group_reduce_add((char)1);  // barrier-divergence: only 1 of the sub-group's 8
}

kernel void nor_from_a_block(global int* out, global const uint* in) {
  if (LID < 3) out[ID] = intel_sub_group_block_read(in);  // barrier-divergence: only 3 of
}

kernel void a_shuffle_orders_no_accesses(global int* out, local int* scratch) {
  scratch[LID] = ID;
  const int other = sub_group_shuffle_xor(LID, 1);
  out[ID] = scratch[other];  // data-race
}

// Results that are undefined.

kernel void values_from_nobody_that_are_not_used(global int* checked) {
  int sum = 1;
  for (uint distance = 4; distance > 0; distance /= 2) sum += sub_group_shuffle_down(sum, distance);
  checked[ID] = sub_group_broadcast_first(sum) == 8;
}

kernel void values_from_nobody(global int* out) {
  out[ID] = sub_group_shuffle_up((char)ID, 1);            // undefined-result warning: work-item (0, 0, 0)
  if (LID % 2) out[ID] = sub_group_shuffle_xor(0.5f, 1);  // undefined-result warning: not active
  out[ID] = intel_sub_group_shuffle_down((int2)0, (int2)0, 8u).y;
  out[ID] = intel_sub_group_shuffle_down((int2)0, (int2)0, 9u).y;  // undefined-result warning: work-item (7, 0, 0)
  out[ID] = sub_group_ballot_find_lsb(sub_group_ballot(ID < 60));
  out[ID] = sub_group_ballot_find_msb(sub_group_ballot(ID < 56));  // undefined-result warning: empty ballot
}

kernel void an_undefined_result_travels(global int* out) {
  const char quotient = 100 / (LID - 1);  // undefined-result warning: work-item (0, 0, 0)
  const char moved = sub_group_shuffle_xor(quotient, 1);
  if (LID == 0) out[ID] = moved;
}

// Arguments.

kernel void arguments_of_the_active_work_items(global int* out) {
  if (LID % 2) out[ID] = sub_group_non_uniform_broadcast(ID, LID % 2) + sub_group_rotate(ID, 2 * (LID % 2));
  out[ID] = sub_group_rotate(ID, LID);                  // invalid-argument: argument 1
  out[ID] = sub_group_non_uniform_broadcast(ID, LANE);  // invalid-argument: argument 1
  out[ID] = sub_group_clustered_reduce_add(ID, 8);
  out[ID] = sub_group_clustered_reduce_add(ID, 3);  // invalid-argument: 3 is not a power of two
  out[ID] = sub_group_clustered_rotate(ID, 1, 16);  // invalid-argument: at most 8
}

// Values that were never set.

kernel void only_the_set_values_matter(global int* out) {
  int x;
  if (LANE != 5) x = ID;
  out[ID] = sub_group_shuffle(x, 4);
  const int before = sub_group_non_uniform_scan_exclusive_xor(x), cluster = sub_group_clustered_reduce_mul(x, 4);
  if (LANE <= 5) out[ID] = before;
  if (LANE < 4) out[ID] = cluster;
  if (LANE != 5) out[ID] = sub_group_non_uniform_reduce_and(x);
  out[ID] = sub_group_ballot(x > 0).x & 31;
}

kernel void unset_values_travel(global int* out) {
  int x;
  if (LANE != 5) x = ID;
  if (sub_group_shuffle(x, 5)) out[ID] = 1;               // uninitialized: work-item (0, 0, 0)
  out[ID] = sub_group_non_uniform_scan_exclusive_xor(x);  // uninitialized: work-item (6, 0, 0)
  out[ID] = sub_group_clustered_reduce_mul(x, 4);         // uninitialized: work-item (4, 0, 0)
  if (sub_group_ballot(x > 0).x & 32) out[ID] = 1;        // uninitialized: a branch
}

// Blocks.

kernel void blocks_in_buffers(global uint* out, global const uint* in) {
  intel_sub_group_block_write(out + ID / 8 * 8, intel_sub_group_block_read(in));
  out[ID] = intel_sub_group_block_read2(in + ID / 8 * 8).y;  // out-of-bounds: work-item (56, 0, 0)
  out[ID] = intel_sub_group_block_read(in + LID);            // invalid-argument: argument 0
}

kernel void blocks_in_images(global int* checked, read_only image2d_t labels, read_write image2d_t canvas) {
  const int2 at = (int2)(0, ID / 8);
  intel_sub_group_block_write(canvas, at, intel_sub_group_block_read(labels, at));
  sub_group_barrier(CLK_IMAGE_MEM_FENCE);
  checked[ID] = as_uint(read_imagef(canvas, (int2)(1, at.y)).w) == 0x01010101;
}

kernel void block_of_pixels_that_were_never_written(global int* out, read_only image2d_t canvas) {
  if (intel_sub_group_block_read(canvas, (int2)0)) out[ID] = 1;  // uninitialized
}

// The other extensions.

kernel void float_atomics_do_not_race(global atomic_float* zeros) { atomic_fetch_add(zeros, 0.5f); }

kernel void but_a_plain_read_does(global atomic_float* zeros, global float* out) {
  atomic_fetch_max(zeros, (float)ID);
  out[ID] = *(global float*)zeros;  // data-race
}
