// Adds up the squares of each work-group's values. It has a bug, which docs/guides/debugging.md finds.
int square(int value) {
  int result = value * value;
  return result;
}

kernel void sums(global int* values) {
  local int tile[4];
  int id = get_local_id(0);
  tile[id] = square(values[get_global_id(0)]);
  for (int step = 2; step > 1; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < step) tile[id] += tile[id + step];
  }
  values[get_global_id(0)] = tile[id];
}
