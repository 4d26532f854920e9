// Pairs for `undefined-result`, `image-misuse`, `invalid-argument`, `unfinished-copy` and `aliasing`.
#include "../application.hpp"

PAIR(mean_of_an_empty_bin) {
  run(R"(
    kernel void mean(global const int* sums, global const int* counts, global int* out) {
      const int i = get_global_id(0);
      const int mean = sums[i] / counts[i];  // warning: undefined-result in mean
      out[i] = BUG || counts[i] != 0 ? mean : 0;
    })",
      {counting_buffer(), counting_buffer(), new_buffer()});
}

PAIR(hash_in_a_signed_type) {
  run(R"(
    #if BUG
    typedef int word;
    #else
    typedef uint word;
    #endif
    kernel void hash(global const word* in, global word* out) {
      word h = in[get_global_id(0)];
      for (int round = 0; round < 4; ++round) h = h * 16777619 ^ round;  // warning: undefined-result in hash
      out[get_global_id(0)] = h;
    })",
      {counting_buffer(), new_buffer()});
}

PAIR(brightness_that_rounds_beyond_a_byte) {
  run(R"(
    kernel void brighten(global const int* in, global uchar* out) {
      const float value = in[get_global_id(0)] + 0.6f;
      out[get_global_id(0)] = BUG ? convert_uchar_rte(value)  // warning: undefined-result in brighten
                                  : convert_uchar_sat_rte(value);
    })",
      {counting_buffer(), new_buffer()});
}

PAIR(integer_image_read_as_float) {
  static int pixels[kCount];
  run(R"(
    kernel void unpack(read_only image2d_t in, global int* out) {
      const int i = get_global_id(0);
      if (BUG) out[i] = read_imagef(in, (int2)(i, 0)).x > 0;  // error: image-misuse in unpack
      if (!BUG) out[i] = read_imagei(in, (int2)(i, 0)).x > 0;
    })",
      {new_image(kCount, 1, CL_MEM_COPY_HOST_PTR, pixels), new_buffer()});
}

PAIR(image_updated_in_place) {
  static int pixels[kCount];
  cl_mem in = new_image(kCount, 1, CL_MEM_COPY_HOST_PTR, pixels);
  run(R"(
    kernel void invert(read_only image2d_t in, write_only image2d_t out) {  // error: image-misuse in invert
      const int2 at = (int2)(get_global_id(0), 0);
      write_imagei(out, at, ~read_imagei(in, at));
    })",
      {in, bug ? in : new_image(kCount, 1)});
}

PAIR(each_work_item_copies_from_its_own_address) {
  run(R"(
    kernel void stage(global const int* in, global int* out) {
      local int tile[32];
      const size_t first = BUG ? get_global_id(0) / 2 : get_group_id(0) * 32;
      event_t done = async_work_group_copy(tile, in + first, 32, 0);  // error: invalid-argument in stage
      wait_group_events(1, &done);
      out[get_global_id(0)] = tile[get_local_id(0) / 2];
    })",
      {counting_buffer(), new_buffer()});
}

PAIR(kernel_ends_while_its_copy_runs) {
  run(R"(
    kernel void flush(global int* out) {
      local int tile[64];
      tile[get_local_id(0)] = 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      event_t done = async_work_group_copy(out + get_group_id(0) * 64, tile, 64, 0);  // error: unfinished-copy in flush
      if (!BUG) wait_group_events(1, &done);
    })",
      {new_buffer()});
}

PAIR(one_buffer_for_two_restrict_arguments) {
  cl_mem in = counting_buffer();
  run(R"(
    kernel void halve(global const int* restrict in, global int* restrict out) {  // warning: aliasing in halve
      out[get_global_id(0)] = in[get_global_id(0)] / 2;
    })",
      {in, bug ? in : new_buffer()});
}

PAIR(function_returns_its_own_array) {
  run(R"(
    int* weights(int* room) {
      int own[2];
      int* chosen = BUG ? own : room;
      chosen[0] = chosen[1] = 1;
      return chosen;
    }
    kernel void weigh(global int* out) {
      int room[2];
      out[get_global_id(0)] = weights(room)[get_global_id(0) % 2];  // error: out-of-bounds in weigh
    })",
      {new_buffer()});
}

PAIR(function_without_a_return_on_one_path) {
  run(R"(
    int bucket(int x) {
      if (x < 100) return 0;
      if (x > 100 - !BUG) return 1;
    }
    kernel void sort(global const int* in, global int* out) {
      out[get_global_id(0)] = bucket(in[get_global_id(0)]);  // warning: uninitialized in sort
    })",
      {counting_buffer(), new_buffer()});
}

PAIR(swap_loop_that_starts_with_a_plain_read) {
  run(R"(
    kernel void add(volatile global int* sum) {
      int old, seen = BUG ? *sum : atomic_or(sum, 0);  // warning: data-race in add
      do {
        old = seen;
        seen = atomic_cmpxchg(sum, old, as_int(as_float(old) + 1));
      } while (seen != old);
    })",
      {counting_buffer()});
}
