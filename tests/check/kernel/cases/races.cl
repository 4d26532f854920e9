// Within a group.

kernel void missing_barrier(global int* out, local int* scratch) {
  scratch[LID] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  scratch[LID] = ID;
  out[ID] = scratch[15 - LID];  // data-race: CLK_LOCAL_MEM_FENCE
}

kernel void with_barrier(global int* out, local int* scratch) {
  scratch[LID] = ID;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[ID] = scratch[15 - LID];
}

kernel void order_that_works_by_luck(global int* out, local int* scratch) {
  scratch[LID] = ID;
  out[ID] = scratch[0];  // data-race
}

kernel void missing_second_barrier(global int* out, local int* scratch) {
  for (int round = 0; round < 2; ++round) {
    scratch[LID] = round;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ID] = scratch[LID ^ 1];  // data-race
  }
}

kernel void global_flag_for_local_memory(global int* out, local int* scratch) {
  scratch[LID] = ID;
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[ID] = scratch[LID ^ 1];  // data-race
}

kernel void local_flag_for_global_memory(global int* out, global int* zeros) {
  zeros[ID] = ID;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[ID] = zeros[ID ^ 1];  // data-race: CLK_GLOBAL_MEM_FENCE
}

kernel void global_flag_for_global_memory(global int* out, global int* zeros) {
  zeros[ID] = ID;
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[ID] = zeros[ID ^ 1];
}

kernel void fence_is_no_barrier(global int* out, local int* scratch) {
  scratch[LID] = ID;
  mem_fence(CLK_LOCAL_MEM_FENCE);
  out[ID] = scratch[0];  // data-race
}

kernel void first_reader_writes_after_the_others_have_read(global int* out, global int* zeros) {
  out[ID] = zeros[GROUP];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (LID == 0) zeros[GROUP] = 1;  // data-race
}

kernel void lockstep(global int* out, volatile local int* scratch) {
  scratch[LID] = ID;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (LID < 2) scratch[LID] += scratch[LID + 2];
  if (LID < 1) scratch[LID] += scratch[LID + 1];  // data-race
}

kernel void sub_group_barrier_within_the_sub_group(global int* out, local int* scratch) {
  scratch[LID] = ID;
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  out[ID] = scratch[LID ^ 1];
}

kernel void sub_group_barrier_across_sub_groups(global int* out, local int* scratch) {
  scratch[LID] = ID;
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  out[ID] = scratch[15 - LID];  // data-race
}

kernel void collectives_have_their_own_storage(global int* checked, global int* in) {
  int sum = work_group_reduce_add(in[LID]);
  checked[ID] = sum == 120 && sub_group_broadcast(in[LID], 0) == LID / 8 * 8 && work_group_scan_exclusive_add(1) == LID;
}

kernel void collective_is_no_fence(global int* out, local int* scratch) {
  scratch[LID] = ID;
  work_group_any(1);
  out[ID] = scratch[0];  // data-race
}

// Between groups.

kernel void barrier_does_not_order_groups(global int* out, global int* zeros) {
  zeros[ID] = ID;
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[ID] = zeros[(ID + 16) % 64];  // data-race: different work-groups
}

kernel void sum_of_groups(global int* zeros) {
  if (LID == 0) zeros[0] += 1;  // data-race
}

kernel void all_read_and_the_last_writes(global int* zeros, global int* out) {
  out[ID] = zeros[0];
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (ID == 63) zeros[0] = 1;  // data-race
}

kernel void one_buffer_as_two_arguments(global int* zeros, global const int* alias) {
  zeros[ID] = alias[(ID + 1) % 64];  // data-race
}

kernel void in_place_through_two_arguments(global int* zeros, global const int* alias) { zeros[ID] = alias[ID] + 1; }

global int total;

kernel void program_scope_variable(void) {
  total = ID;  // data-race: program-scope variable 'total'
}

kernel void same_pixel(write_only image2d_t canvas) {
  write_imagef(canvas, (int2)(0, 0), (float4)ID);  // data-race: pixel (0, 0)
  write_imagef(canvas, (int2)(1, 0), (float4)1);   // data-race warning
}

// Bytes and values.

kernel void neighbouring_bytes(global char* out, global short* zeros) {
  out[ID] = ID;
  zeros[ID] += 1;
}

kernel void byte_within_a_word(global int* zeros) {
  if (ID == 0) zeros[0] = 0x01010101;
  if (ID == 40) ((global char*)zeros)[3] = 2;  // data-race: byte 3 of element 0
}

kernel void components(global int4* zeros, global int* out) {
  if (ID % 4 == 0) zeros[ID / 4].x = 1;
  if (ID % 4 == 1) zeros[ID / 4].yz += 1;
  if (ID % 4 == 2) out[ID] = zeros[ID / 4].w;
}

kernel void same_value(global int* zeros) {
  zeros[0] = 1;  // data-race warning
}

kernel void same_value_hides_nothing(global int* zeros) {
  zeros[0] = ID == 50 ? 2 : 1;  // data-race, data-race warning
}

kernel void same_value_that_is_read(global int* zeros, global int* out) {
  zeros[0] = 1;                     // data-race warning
  if (ID == 63) out[0] = zeros[0];  // data-race
}

kernel void same_value_after_a_barrier(local int* scratch) {
  if (LID == 0) scratch[0] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  scratch[0] = 1;  // data-race warning
}

// Atomics.

kernel void atomics_alone(global int* zeros, local int* scratch) {
  if (LID == 0) scratch[0] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(scratch);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(zeros, scratch[0]);
}

kernel void plain_reset_of_a_counter(global int* zeros) {
  if (ID == 0) zeros[0] = 0;  // data-race: atomic
  atomic_inc(zeros);
}

kernel void plain_read_of_a_counter(global int* zeros, global int* out) {
  out[ID] = atomic_inc(zeros);
  if (ID == 63) out[ID] = zeros[0];  // data-race
}

kernel void last_group_sums_with_a_fence(global int* zeros, global int* out) {
  local int is_last;
  if (LID == 0) {
    out[GROUP] = GROUP;
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
    is_last = atomic_inc(zeros) == 3;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (is_last && LID < 4) out[8 + LID] = out[LID];
  if (is_last && LID == 0) zeros[0] = 0;
}

kernel void last_group_sums_without_a_fence(global int* zeros, global int* in) {
  if (LID != 0) return;
  in[GROUP] = 1;
  if (atomic_inc(zeros) == 3) in[8] = in[0] + in[1] + in[2] + in[3];  // data-race
}

kernel void barrier_then_one_releases(global atomic_int* zeros, global int* out) {
  out[ID] = ID;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (LID != 0 || atomic_fetch_add_explicit(zeros, 1, memory_order_acq_rel, memory_scope_device) != 3) return;
  for (int i = 1; i < 64; ++i) out[0] += out[i];
}

kernel void release_with_too_small_a_scope(global atomic_int* zeros, global int* in) {
  if (LID != 0) return;
  in[GROUP] = 1;
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_work_group);
  if (atomic_fetch_add_explicit(zeros, 1, memory_order_relaxed, memory_scope_device) != 3) return;
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
  in[8] = in[0] + in[1] + in[2] + in[3];  // data-race
}

kernel void relaxed_orders_nothing(global atomic_int* zeros, global int* in) {
  in[ID] = 1;
  if (atomic_fetch_add_explicit(zeros, 1, memory_order_relaxed, memory_scope_device) != 63) return;
  in[ID] = in[ID ^ 32];  // data-race
}

kernel void relaxed_between_fences(global atomic_int* zeros, global int* in) {
  in[ID] = 1;
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
  if (atomic_fetch_add_explicit(zeros, 1, memory_order_relaxed, memory_scope_device) != 63) return;
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
  in[ID] = in[ID ^ 32] + in[ID ^ 1];
}

kernel void write_after_the_release(global atomic_int* zeros, global int* in) {
  if (LID != 0) return;
  const bool is_last = atomic_fetch_add(zeros, 1) == 3;
  in[GROUP] = 1;
  if (is_last) in[8] = in[0] + in[1] + in[2] + in[3];  // data-race
}

void lock(global atomic_int* word) {
  while (atomic_exchange_explicit(word, 1, memory_order_acquire, memory_scope_device) != 0) {
  }
}

void unlock(global atomic_int* word) { atomic_store_explicit(word, 0, memory_order_release, memory_scope_device); }

kernel void under_a_lock(global atomic_int* zeros, global int* in) {
  lock(zeros);
  in[0] += 1;
  unlock(zeros);
}

kernel void under_different_locks(global atomic_int* zeros, global int* in) {
  lock(zeros + ID % 2);
  in[0] += 1;  // data-race
  unlock(zeros + ID % 2);
}

kernel void under_a_legacy_lock(global int* zeros, global int* in) {
  while (atomic_cmpxchg(zeros, 0, 1) != 0) {
  }
  in[0] += 1;  // data-race: nor mem_fence
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_xchg(zeros, 0);
}

kernel void under_a_legacy_lock_of_the_group(global int* zeros, global int* in) {
  while (atomic_cmpxchg(zeros + GROUP, 0, 1) != 0) {
  }
  in[GROUP] += 1;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_xchg(zeros + GROUP, 0);
}

kernel void atomics_with_the_scope_of_the_group(global atomic_int* zeros) {
  atomic_fetch_add_explicit(zeros + GROUP, 1, memory_order_relaxed, memory_scope_work_group);
  atomic_load_explicit(zeros + 8, memory_order_relaxed, memory_scope_work_group);
  atomic_fetch_add_explicit(zeros + 9, 1, memory_order_relaxed, memory_scope_work_group);  // data-race: memory scope
}

// Reads that seed a compare-and-swap loop.

kernel void seed(volatile global int* zeros, global float* out) {
  int old, seen = *zeros;  // data-race warning: only seeds
  do {
    old = seen;
    seen = atomic_cmpxchg(zeros, old, as_int(as_float(old) + 1));
  } while (seen != old);
  out[ID] = as_float(old);
}

kernel void seed_in_a_union_in_each_turn(global float* zeros) {
  union {
    uint bits;
    float real;
  } old, next;
  do {
    old.real = zeros[LID % 2];  // data-race warning
    next.real = old.real + 1;
  } while (atomic_cmpxchg((global uint*)&zeros[LID % 2], old.bits, next.bits) != old.bits);
}

kernel void seed_of_a_maximum(global int* zeros) {
  int expected = *zeros;  // data-race warning
  while (expected < ID && !atomic_compare_exchange_weak((global atomic_int*)zeros, &expected, ID)) {
  }
}

kernel void seed_for_a_first_try(global int* zeros) {
  int old = *zeros;  // data-race warning
  int seen = atomic_cmpxchg(zeros, old, old + 1);
  while (seen != old) {
    old = seen;
    seen = atomic_cmpxchg(zeros, old, old + 1);
  }
}

bool try_to_count(global int* counter, int* old) {
  const int expected = *old;
  *old = atomic_cmpxchg(counter, expected, expected + 1);
  return *old == expected;
}

kernel void seed_for_a_helper(global int* zeros) {
  int old = *zeros;  // data-race warning
  while (!try_to_count(zeros, &old)) {
  }
}

kernel void seed_that_is_also_a_result(global int* zeros, global int* out) {
  int old = *zeros, seen;  // data-race
  out[ID] = old;
  while ((seen = atomic_cmpxchg(zeros, old, old + 1)) != old) old = seen;
}

kernel void seed_hides_no_other_read(global int* zeros, global int* out) {
  int old = *zeros, seen;        // data-race warning
  if (ID == 5) out[0] = *zeros;  // data-race
  if (ID < 16) return;
  while ((seen = atomic_cmpxchg(zeros, old, old + 1)) != old) old = seen;
}

kernel void read_before_a_single_swap(global int* zeros) {
  const int old = *zeros;  // data-race
  atomic_cmpxchg(zeros, old, old + 1);
}

// Asynchronous copies.

kernel void copy_in_and_out(global int* in, global int* out, local int* scratch) {
  event_t e = async_work_group_copy(scratch, in + 16 * GROUP, 16, 0);
  wait_group_events(1, &e);
  scratch[LID] += 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  e = async_work_group_copy(out + 16 * GROUP, scratch, 16, 0);
  wait_group_events(1, &e);
  scratch[LID] = 0;
}

kernel void barrier_is_no_wait(global int* in, global int* out, local int* scratch) {
  event_t e = async_work_group_copy(scratch, in, 16, 0);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[ID] = scratch[LID];  // data-race: wait_group_events
  wait_group_events(1, &e);
}

kernel void waits_for_the_other_copy(global int* in, global int* out, local int* scratch, local int* scratch2) {
  event_t e[2];
  e[0] = async_work_group_copy(scratch, in, 16, 0);
  e[1] = async_work_group_copy(scratch2, in, 16, 0);
  wait_group_events(1, e);
  out[ID] = scratch[LID];
  out[ID] = scratch2[LID];  // data-race
  wait_group_events(1, e + 1);
}

kernel void copies_share_an_event(global int* in, global int* out, local int* scratch, local int* scratch2) {
  event_t e = async_work_group_copy(scratch, in, 16, 0);
  async_work_group_strided_copy(scratch2, in, 16, 2, e);
  wait_group_events(1, &e);
  out[ID] = scratch[15 - LID] + scratch2[15 - LID];
}

kernel void copy_without_a_barrier_before(global int* out, local int* scratch) {
  scratch[LID] = ID;
  event_t e = async_work_group_copy(out + 16 * GROUP, scratch, 16, 0);  // data-race
  wait_group_events(1, &e);
}
