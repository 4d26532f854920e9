// Arguments that must be uniform.

kernel void broadcasts_that_agree(global int* out) {
  for (int i = 0; i < 3; ++i) out[ID] = work_group_broadcast(ID, GROUP + i) + sub_group_broadcast(ID, LID / 8 + i);
}

kernel void broadcast_as_a_shuffle(global int* out) {
  out[ID] = work_group_broadcast(ID, LID ^ 1);   // invalid-argument: of the same work-group
  out[ID] = sub_group_broadcast(ID, LID == 15);  // invalid-argument: work-item (15, 0, 0)
}

kernel void barrier_flags_that_differ(void) {
  barrier(GROUP ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE);
  barrier(LID ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE);  // invalid-argument: argument 0
}

event_t fetch(local int* to, global int* from, int count, event_t event) {
  return async_work_group_copy(to, from, count, event);  // invalid-argument in count_that_differs: argument 2
}

kernel void copies_in_a_loop(global int* in, local int* scratch) {
  event_t e = 0;
  for (int i = 0; i < 2; ++i) {
    e = fetch(scratch + 8 * i, in + GROUP + i, 4, e);
    e = fetch(scratch + 8 * i + 4, in + i, 4, e);
  }
  wait_group_events(1, &e);
}

kernel void count_that_differs(global int* in, local int* scratch) {
  event_t e = fetch(scratch, in, 16 - LID, 0);
  wait_group_events(1, &e);
}

kernel void source_that_differs(global int* in, local int* scratch) {
  event_t e = async_work_group_copy(scratch, in + ID, 16, 0);  // invalid-argument: argument 1
  wait_group_events(1, &e);
}

// Values that are not allowed.

kernel void broadcast_from_nobody(global int* out) {
  out[ID] = work_group_broadcast(ID, 15, 0) + sub_group_broadcast(ID, 7);
  out[ID] = work_group_broadcast(ID, 16);    // invalid-argument: dimension 0 is 16
  out[ID] = work_group_broadcast(ID, 0, 1);  // invalid-argument: dimension 1 is 1
  out[ID] = sub_group_broadcast(ID, 8);      // invalid-argument: the sub-group's size is 8
}

kernel void stride_of_zero(global int* in, local int* scratch) {
  event_t e = async_work_group_strided_copy(scratch, in, 16, GROUP, 0);  // invalid-argument: stride
  wait_group_events(1, &e);
}

kernel void orders_and_flags(global atomic_int* zeros, global int* out) {
  int expected = 0;
  out[ID] = atomic_load_explicit(zeros, memory_order_acquire);
  atomic_store_explicit(zeros, 1, memory_order_release);
  atomic_compare_exchange_strong_explicit(zeros, &expected, 1, memory_order_acq_rel, memory_order_acquire);
  out[ID] = atomic_load_explicit(zeros, memory_order_acq_rel);           // invalid-argument: cannot release
  atomic_store_explicit(zeros, 1, memory_order_acquire);                 // invalid-argument: cannot acquire
  atomic_work_item_fence(0, memory_order_acquire, memory_scope_device);  // invalid-argument: fence flags
}

void count(atomic_int* counter) {
  atomic_fetch_add(counter, 1);  // invalid-argument in private_counter: private memory
}

kernel void global_counter(global atomic_int* zeros) { count(zeros); }

kernel void private_counter(void) {
  int counter = 0;
  count((atomic_int*)&counter);
}

// Copies that are left running.

kernel void never_waited_for(global int* out, local int* scratch) {
  scratch[LID] = ID;
  barrier(CLK_LOCAL_MEM_FENCE);
  async_work_group_copy(out + 16 * GROUP, scratch, 16, 0);  // unfinished-copy: work-group (0, 0, 0)
}

kernel void only_the_first_is_waited_for(global int* in, local int* scratch) {
  event_t e[2];
  e[0] = async_work_group_copy(scratch, in, 8, 0);
  e[1] = async_work_group_copy(scratch + 8, in, 8, 0);  // unfinished-copy: work-group (3, 0, 0)
  wait_group_events(GROUP == 3 ? 1 : 2, e);
}
