kernel void scale(global const int* in, global int* out, int count) {
  int i = get_global_id(0);
  if (i <= count) out[i] = 2 * in[i];
}

kernel void overrun(global int* out) { out[1] = 1; }

global int first = FIRST;
constant float weights[] = {4, 9, 16, 25};

kernel void reduce_roots(global int* out) {
  local int roots[4];
  roots[get_local_id(0)] = convert_int(sqrt(weights[get_local_id(0)]));
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(out, first + work_group_reduce_add(roots[3 - get_local_id(0)]));
}
