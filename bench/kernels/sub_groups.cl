// Kernels that are built on shuffles, ballots and scans, for sub-groups of any power of two from 8 up.

// Each work-group has this many rows, which its sub-groups share out.
#define ROWS 16
#define FOR_OWN_ROWS(row)                                                                          \
  for (uint row = get_group_id(0) * ROWS + get_sub_group_id(); row < (get_group_id(0) + 1) * ROWS; \
       row += get_num_sub_groups())

// The product of a matrix and a vector. The work-items' partial sums meet in a butterfly.
kernel void butterfly_product(global float* out, global const float* matrix, global const float* vector, uint length) {
  uint size = get_max_sub_group_size();
  FOR_OWN_ROWS(row) {
    float sum = 0.0f;
    for (uint i = get_sub_group_local_id(); i < length; i += size) sum += matrix[row * length + i] * vector[i];
    for (uint distance = size / 2; distance > 0; distance /= 2) sum += sub_group_shuffle_xor(sum, distance);
    if (get_sub_group_local_id() == 0) out[row] = sum;
  }
}

// Sorts each eight keys with a bitonic network.
kernel void shuffle_sort(global uint* out, global const uint* in) {
  uint lane = get_sub_group_local_id() % 8, key = in[get_global_id(0)];
  for (uint run = 2; run <= 8; run *= 2) {
    for (uint distance = run / 2; distance > 0; distance /= 2) {
      uint other = sub_group_shuffle_xor(key, distance);
      key = ((lane & run) == 0) == ((lane & distance) == 0) ? min(key, other) : max(key, other);
    }
  }
  out[get_global_id(0)] = key;
}

// Moves the values under the limit to the start of their row. The work-group must fit one word of a ballot.
kernel void ballot_compact(global uint* out, global const uint* in, uint length, uint limit) {
  FOR_OWN_ROWS(row) {
    uint kept = 0;
    for (uint start = 0; start < length; start += get_max_sub_group_size()) {
      uint value = in[row * length + start + get_sub_group_local_id()];
      uint votes = sub_group_ballot(value < limit).x;
      if (value < limit) out[row * length + kept + popcount(votes & ((1u << get_sub_group_local_id()) - 1))] = value;
      kept += popcount(votes);
    }
  }
}

// The running sums of each row.
kernel void row_scan(global uint* out, global const uint* in, uint length) {
  uint size = get_max_sub_group_size();
  FOR_OWN_ROWS(row) {
    uint carry = 0;
    for (uint start = 0; start < length; start += size) {
      uint index = row * length + start + get_sub_group_local_id();
      uint sum = carry + sub_group_scan_inclusive_add(in[index]);
      out[index] = sum;
      carry = sub_group_broadcast(sum, size - 1);
    }
  }
}
