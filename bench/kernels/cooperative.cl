// Kernels whose work-items cooperate through local memory, barriers and atomics.

kernel void reduce(global float* sums, global const float* in, local float* scratch) {
  uint lid = get_local_id(0);
  scratch[lid] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint stride = get_local_size(0) / 2; stride > 0; stride >>= 1) {
    if (lid < stride) scratch[lid] += scratch[lid + stride];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lid == 0) sums[get_group_id(0)] = scratch[0];
}

// Each work-item strides over the array before its group reduces.
kernel void dot_product(global float* sums, global const float* a, global const float* b, uint n) {
  local float scratch[256];
  uint lid = get_local_id(0);
  float sum = 0.0f;
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) sum += a[i] * b[i];
  scratch[lid] = sum;
  for (uint stride = get_local_size(0) / 2; stride > 0; stride >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < stride) scratch[lid] += scratch[lid + stride];
  }
  if (lid == 0) sums[get_group_id(0)] = scratch[0];
}

// An inclusive prefix sum within each group.
kernel void scan(global int* out, global const int* in, local int* scratch) {
  int lid = get_local_id(0);
  scratch[lid] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int offset = 1; offset < get_local_size(0); offset *= 2) {
    int addend = lid >= offset ? scratch[lid - offset] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    scratch[lid] += addend;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = scratch[lid];
}

// Sorts each group's keys.
kernel void bitonic_sort(global uint* out, global const uint* in, local uint* keys) {
  uint lid = get_local_id(0);
  keys[lid] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint size = 2; size <= get_local_size(0); size <<= 1) {
    for (uint stride = size >> 1; stride > 0; stride >>= 1) {
      uint partner = lid ^ stride;
      if (partner > lid) {
        uint a = keys[lid];
        uint b = keys[partner];
        if ((a > b) == ((lid & size) == 0)) {
          keys[lid] = b;
          keys[partner] = a;
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  out[get_global_id(0)] = keys[lid];
}

kernel void clear(global uint* bins) { bins[get_global_id(0)] = 0; }

// A group has a work-item for each of the 256 bins.
kernel void histogram(global uint* bins, global const uchar* data, uint n) {
  local uint counts[256];
  uint lid = get_local_id(0);
  counts[lid] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&counts[data[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&bins[lid], counts[lid]);
}
