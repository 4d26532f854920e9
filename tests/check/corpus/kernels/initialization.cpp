// Pairs for `uninitialized`.
#include "../application.hpp"

PAIR(variable_set_on_one_path_decides_a_branch) {
  run(R"(
    kernel void classify(global const int* in, global int* out) {
      const int i = get_global_id(0);
      int kind;
      if (in[i] < 100) kind = 1;
      if (in[i] > 100 - !BUG) kind = 2;
      if (kind == 1) out[i] = 5;  // error: uninitialized in classify
    })",
      {counting_buffer(), new_buffer()});
}

PAIR(accumulator_that_is_never_cleared) {
  cl_mem sums = new_buffer();
  if (!bug) fill(queue, sums, 0);
  run(R"(
    kernel void add(global const int* in, global int* sums) {
      sums[get_global_id(0)] += in[get_global_id(0)];  // error: uninitialized in add
    })",
      {counting_buffer(), sums});
}

PAIR(upload_in_parts_that_leaves_a_gap) {
  static const int values[kCount] = {};
  cl_mem in = new_buffer();
  start_write(queue, in, values, {}, {0, kBytes / 2 - (bug ? 1 : 0)});
  start_write(queue, in, values, {}, {kBytes / 2, kBytes / 2});
  run(R"(
    kernel void square(global const int* in, global int* out) {
      out[get_global_id(0)] = in[get_global_id(0)] * in[get_global_id(0)];  // error: uninitialized in square
    })",
      {in, new_buffer()});
}

PAIR(mapping_that_covers_half_of_the_input) {
  cl_mem in = new_buffer();
  const std::size_t size = bug ? kBytes / 2 : kBytes;
  int* values = map(queue, in, CL_MAP_WRITE_INVALIDATE_REGION, {0, size});
  for (std::size_t i = 0; i < size / sizeof(int); ++i) values[i] = 1;
  unmap(queue, in, values);
  run(R"(
    kernel void gather(global const int* indices, global const int* table, global int* out) {
      out[get_global_id(0)] = table[indices[get_global_id(0)]];  // error: uninitialized in gather
    })",
      {in, counting_buffer(), new_buffer()});
}

// Neither the kernel that only moves the gap nor the copy command is at fault.
PAIR(gap_carried_through_a_kernel_and_a_copy) {
  cl_mem first = new_buffer();
  cl_mem second = new_buffer();
  cl_mem third = new_buffer();
  fill(queue, first, 1, {}, {0, kBytes / 2});
  run("kernel void move(global int* in, global int* out) { out[get_global_id(0)] = in[get_global_id(0)]; }",
      {first, second});
  copy(queue, second, third);
  run(R"(
    kernel void next(global int* data) {
      if (get_global_id(0) < 128 + BUG) data[get_global_id(0)] += 1;  // error: uninitialized in next
    })",
      {third});
}

PAIR(local_memory_taken_to_start_at_zero) {
  run(R"(
    kernel void total(global int* out) {
      local int tile[64];
      const int l = get_local_id(0);
      if (l < 60 || !BUG) tile[l] = l < 60 ? l : 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      int sum = 0;
      for (int i = 0; i < 64; ++i) sum += tile[i];
      out[get_global_id(0)] = sum;  // error: uninitialized in total
    })",
      {new_buffer()});
}

PAIR(struct_with_padding_and_an_unset_field) {
  run(R"(
    typedef struct { char tag; int value; short extra; } Item;
    kernel void make(global Item* items, global int* out) {
      const int i = get_global_id(0);
      Item item;
      item.tag = 1;
      item.value = i;
      items[i] = item;
      const Item back = items[i];
      out[i] = back.tag + (BUG ? back.extra : back.value);  // error: uninitialized in make
    })",
      {new_buffer(3 * kBytes), new_buffer()});
}

PAIR(fourth_lane_of_a_float3) {
  run(R"(
    kernel void lengths(global float3* points, global float* out) {
      const int i = get_global_id(0);
      float3 point;
      point.xy = (float2)(i, 1);
      if (!BUG) point.z = 2;
      points[i] = point * 2;  // error: uninitialized in lengths
      if (!BUG) out[i] = dot(points[i], points[i]);
    })",
      {new_buffer(4 * kBytes), new_buffer()});
}

PAIR(host_pointer_flag_left_out) {
  static int values[kCount];
  cl_mem in = bug ? new_buffer(kBytes, CL_MEM_ALLOC_HOST_PTR) : new_buffer(kBytes, CL_MEM_USE_HOST_PTR, values);
  run(R"(
    kernel void negate(global const int* in, global int* out) {
      out[get_global_id(0)] = -in[get_global_id(0)];  // error: uninitialized in negate
    })",
      {in, new_buffer()});
}

// The twin's loop only stores, so what it starts from does not matter.
PAIR(maximum_by_swapping_into_unset_memory) {
  cl_mem out = new_buffer();
  run(R"(
    kernel void swap(global int* out) {
      local int best;
      int old;
      do {
        old = best;
        if (BUG && old > 7) break;  // error: uninitialized in swap
      } while (atomic_cmpxchg(&best, old, 7) != old);  // error: uninitialized in swap
      *out = BUG ? 8 : best + 1;
    })",
      {out}, {1, 1});
  expect(element(queue, out, 0) == 8);
}
