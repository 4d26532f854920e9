// For a device whose sub-groups of 8 run in lock step. On any other, each of these races is an error.

kernel void within_a_sub_group(global int* checked, volatile local int* scratch) {
  scratch[LID] = ID;
  checked[ID] = scratch[LID ^ 1] == (ID ^ 1);  // data-race warning: only this device's lock step
}

kernel void after_a_branch(global int* checked, global int* out) {
  if (LID % 8 == 7) out[ID / 8] = ID;
  checked[ID] = out[ID / 8] == (ID | 7);  // data-race warning: lock step
}

kernel void across_sub_groups(global int* out, local int* scratch) {
  scratch[LID] = ID;
  barrier(CLK_LOCAL_MEM_FENCE);
  scratch[LID] = 1;
  out[ID] = scratch[LID ^ 8];  // data-race: no barrier
}

kernel void in_one_statement(global int* out) {
  out[ID / 8] = ID;  // data-race
}

kernel void on_both_sides_of_a_branch(global int* out) {
  if (LID % 8 == 0) {
    out[ID / 8] = 1;
  } else if (LID % 8 == 1) {
    out[ID / 8] = 2;  // data-race
  }
}

kernel void on_both_sides_with_steps_of_their_own(global int* out) {
  if (LID % 8 == 0) {
    out[ID / 8 * 8] = 0;
    out[ID / 8 * 8] = 1;
  } else if (LID % 8 == 1) {
    out[ID] = 0;
    out[ID / 8 * 8] = 2;  // data-race
  }
}

kernel void a_seed_is_still_a_seed(volatile global int* zeros) {
  int old, seen = *zeros;  // data-race warning: only seeds
  do {
    old = seen;
    seen = atomic_cmpxchg(zeros, old, old + 1);
  } while (seen != old);
}
