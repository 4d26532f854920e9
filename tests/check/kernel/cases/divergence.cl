kernel void under_a_condition(void) {
  if (LID < 5) barrier(CLK_LOCAL_MEM_FENCE);  // barrier-divergence: only 5 of the work-group's 16
}

kernel void after_an_early_return(void) {
  if (ID >= 60) return;
  barrier(CLK_LOCAL_MEM_FENCE);  // barrier-divergence: work-item (60, 0, 0) does not
}

kernel void whole_groups_differ(void) {
  if (GROUP == 3) return;
  for (int i = 0; i < GROUP; ++i) barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void one_in_each_branch(void) {
  if (LID % 2 == 0) {
    barrier(CLK_LOCAL_MEM_FENCE);  // barrier-divergence: elsewhere
  } else {
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

kernel void different_trip_counts(void) {
  for (int i = LID; i < 20; i += 16) barrier(CLK_LOCAL_MEM_FENCE);  // barrier-divergence
}

kernel void same_count_in_different_iterations(void) {
  for (int i = 0; i < 2; ++i) {
    if (i == LID % 2) barrier(CLK_LOCAL_MEM_FENCE);  // barrier-divergence: different iterations
  }
}

kernel void divergent_loops_around_a_uniform_barrier(global int* zeros) {
  for (int i = LID; i < LID + 3; ++i) {
    for (int j = 0; j < LID; ++j) zeros[ID] += j;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (LID % 2) continue;
    zeros[ID] += 1;
  }
}

void wait(void) {
  barrier(CLK_LOCAL_MEM_FENCE);  // barrier-divergence in helper_from_both_branches: different calls
}

kernel void helper_from_both_branches(void) {
  if (LID % 2) {
    wait();
  } else {
    wait();
  }
}

kernel void helper_twice(void) {
  wait();
  wait();
}

kernel void condition_that_only_looks_divergent(global int* in) {
  if (in[ID] / 16 == 1) barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void whole_sub_groups_differ(global int* out) {
  if (get_sub_group_id() == 1) out[ID] = sub_group_reduce_add(1);
  barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void part_of_a_sub_group(void) {
  if (LID != 3) sub_group_barrier(CLK_LOCAL_MEM_FENCE);  // barrier-divergence: sub-group
}

kernel void collective(global int* out) {
  if (LID > 0) out[ID] = work_group_reduce_add(1);  // barrier-divergence
}

kernel void copy_by_one(global int* in, local int* scratch) {
  event_t e = 0;
  if (LID == 0) e = async_work_group_copy(scratch, in, 16, 0);  // barrier-divergence
  wait_group_events(1, &e);
}
