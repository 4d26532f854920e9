// Pairs for `data-race` and `barrier-divergence`.
#include "../application.hpp"

PAIR(tile_read_with_no_barrier) {
  cl_mem data = counting_buffer();
  run(R"(
    kernel void reverse(global int* data) {
      local int tile[64];
      const int l = get_local_id(0);
      tile[l] = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      tile[l] = data[get_global_id(0)];  // error: data-race in reverse
      if (!BUG) barrier(CLK_LOCAL_MEM_FENCE);
      data[get_global_id(0)] = tile[63 - l];  // error: data-race in reverse
    })",
      {data});
  expect(element(queue, data, 0) == 63);
}

PAIR(reduction_that_assumes_lockstep) {
  cl_mem sums = new_buffer();
  run(R"(
    kernel void reduce(global const int* in, global int* sums, volatile local int* partial) {
      const int l = get_local_id(0);
      partial[l] = in[get_global_id(0)];
      for (int step = 32; step > 0; step /= 2) {
        if (!BUG || step > 4) barrier(CLK_LOCAL_MEM_FENCE);
        if (l < step) partial[l] += partial[l + step];  // error: data-race in reduce
      }
      if (l == 0) sums[get_group_id(0)] = partial[0];
    })",
      {counting_buffer(), sums, Local{64 * sizeof(int)}});
  expect(element(queue, sums, 0) == 63 * 32);
}

PAIR(tile_overwritten_while_others_still_read_it) {
  run(R"(
    kernel void tiled(global const int* in, global int* out) {
      local int tile[64];
      int sum = 0;
      for (int start = 0; start < 256; start += 64) {
        tile[get_local_id(0)] = in[start + get_local_id(0)];  // error: data-race in tiled
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < 64; ++i) sum += tile[i];  // error: data-race in tiled
        if (!BUG) barrier(CLK_LOCAL_MEM_FENCE);
      }
      out[get_global_id(0)] = sum;
    })",
      {counting_buffer(), new_buffer()});
}

PAIR(barrier_with_the_wrong_fence_flag) {
  run(R"(
    kernel void swap(global int* data, global int* out) {
      const int i = get_global_id(0);
      data[i] = 2 * i;  // error: data-race in swap
      barrier(BUG ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE);
      out[i] = data[i ^ 1];  // error: data-race in swap
    })",
      {counting_buffer(), new_buffer()});
}

PAIR(barrier_expected_to_order_two_groups) {
  run(R"(
    kernel void swap(global int* data, global int* out) {
      const int i = get_global_id(0);
      data[i] = 2 * i;  // error: data-race in swap
      barrier(CLK_GLOBAL_MEM_FENCE);
      out[i] = data[i ^ (BUG ? 64 : 32)];  // error: data-race in swap
    })",
      {counting_buffer(), new_buffer()});
}

PAIR(groups_add_to_a_total_without_an_atomic) {
  cl_mem total = counting_buffer();
  run(R"(
    kernel void count(global int* total) {
      if (get_local_id(0) != 0) return;
      if (BUG) *total += 64;  // error: data-race in count
      if (!BUG) atomic_add(total, 64);
    })",
      {total});
  expect(element(queue, total, 0) == kCount);
}

PAIR(plain_read_of_an_atomic_counter) {
  run(R"(
    kernel void ticket(global int* next, global int* out) {
      const int mine = atomic_inc(next);  // error: data-race in ticket
      out[get_global_id(0)] = BUG ? *next : mine;  // error: data-race in ticket
    })",
      {counting_buffer(), new_buffer()});
}

PAIR(local_counter_cleared_with_no_barrier) {
  run(R"(
    kernel void count(global int* out) {
      local int total;
      if (get_local_id(0) == 0) total = 0;  // error: data-race in count
      if (!BUG) barrier(CLK_LOCAL_MEM_FENCE);
      atomic_inc(&total);  // error: data-race in count
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = total;
    })",
      {new_buffer()});
}

PAIR(every_work_item_sets_the_same_flag) {
  run(R"(
    kernel void any_odd(global const int* in, global int* found) {
      if (in[get_global_id(0)] % 2 == 0) return;
      if (BUG) *found = 1;  // warning: data-race in any_odd
      if (!BUG) atomic_xchg(found, 1);
    })",
      {counting_buffer(), counting_buffer()});
}

PAIR(neighbouring_bytes_written_as_a_wider_type) {
  run(R"(
    kernel void pack(global uchar* bytes, global int2* pairs) {
      const int i = get_global_id(0);
      if (i % 2 == 0) pairs[i / 2].x = i; else pairs[i / 2].y = i;
      if (BUG) ((global ushort*)bytes)[i / 2] = i * 257;  // error: data-race in pack
      if (!BUG) bytes[i] = i;
    })",
      {new_buffer(), new_buffer()});
}

PAIR(one_buffer_as_input_and_output) {
  cl_mem in = counting_buffer();
  run(R"(
    kernel void rotate(global const int* in, global int* out) {
      const int next = in[(get_global_id(0) + 1) % 256];  // error: data-race in rotate
      out[get_global_id(0)] = next;  // error: data-race in rotate
    })",
      {in, bug ? in : new_buffer()});
}

PAIR(barrier_inside_a_guard) {
  run(R"(
    kernel void guarded(global int* out, int count) {
      if ((BUG ? get_global_id(0) : 64 * get_group_id(0)) < count) {
        barrier(CLK_LOCAL_MEM_FENCE);  // error: barrier-divergence in guarded
        out[get_global_id(0)] = 1;
      }
    })",
      {new_buffer(), 100});
}

PAIR(return_before_a_barrier) {
  run(R"(
    kernel void early(global int* out, int count) {
      if (BUG && get_global_id(0) >= count) return;
      barrier(CLK_LOCAL_MEM_FENCE);  // error: barrier-divergence in early
      if (get_global_id(0) >= count) return;
      out[get_global_id(0)] = 1;
    })",
      {new_buffer(), 250});
}

PAIR(barrier_in_a_loop_of_uneven_length) {
  run(R"(
    kernel void strided(global int* out, int count) {
      int sum = 0;
      for (int i = get_local_id(0); i < count; i += 64) {
        sum += i;
        barrier(CLK_LOCAL_MEM_FENCE);  // error: barrier-divergence in strided
      }
      out[get_global_id(0)] = sum;
    })",
      {new_buffer(), bug ? 100 : 128});
}

PAIR(one_barrier_in_each_branch) {
  run(R"(
    kernel void branches(global const int* in, global int* out) {
      const int i = get_global_id(0);
      if (in[i] / (BUG ? 32 : 64) % 2 == 0) {
        barrier(CLK_LOCAL_MEM_FENCE);  // error: barrier-divergence in branches
        out[i] = 1;
      } else {
        barrier(CLK_LOCAL_MEM_FENCE);  // error: barrier-divergence in branches
        out[i] = 2;
      }
    })",
      {counting_buffer(), new_buffer()});
}
