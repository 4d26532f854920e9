// Pairs for `out-of-bounds`, `misaligned` and `access-flags`.
#include "../application.hpp"

PAIR(guard_that_is_off_by_one) {
  cl_mem out = new_buffer(200 * sizeof(int));
  run(R"(
    kernel void number(global int* out, int count) {
      const int i = get_global_id(0);
      if (i < count + BUG) out[i] = i;  // error: out-of-bounds in number
    })",
      {out, 200});
  expect(element(queue, out, 199) == 199);
}

PAIR(stencil_that_reads_before_the_start) {
  run(R"(
    kernel void slope(global const int* in, global int* out) {
      const int i = get_global_id(0);
      global const int* left = in + i - 1;
      out[i] = in[i] - (BUG || i > 0 ? *left : 0);  // error: out-of-bounds in slope
    })",
      {counting_buffer(), new_buffer()});
}

PAIR(sub_buffer_overrun_that_stays_in_the_parent) {
  cl_mem parent = counting_buffer(2 * kBytes);
  run(R"(
    kernel void clear(global int* part) {
      part[get_global_id(0) + BUG] = 0;  // error: out-of-bounds in clear
    })",
      {sub_buffer(parent, kAlignment, kBytes)});
  ok(element(queue, parent, kAlignment / sizeof(int) + kCount) != 0 ? CL_SUCCESS : CL_INVALID_VALUE);  // it was dropped
}

PAIR(far_access_that_lands_in_another_buffer) {
  run(R"(
    kernel void reach(global int* first, global int* second) {
      const long distance = ((long)second - (long)first) / 4;
      global int* target = BUG ? first + distance : first + distance - distance;
      target[get_global_id(0)] = 1;  // error: out-of-bounds in reach
    })",
      {new_buffer(), new_buffer()});
}

PAIR(helper_given_the_smaller_of_two_buffers) {
  run(R"(
    __attribute__((noinline)) int at(global const int* values, int i) {
      return values[i];  // error: out-of-bounds in pick
    }
    kernel void pick(global const int* small, global const int* large, global int* out) {
      const int i = get_global_id(0);
      out[i] = at(i < 16 + BUG ? small : large, i);
    })",
      {counting_buffer(16 * sizeof(int)), counting_buffer(), new_buffer()});
}

PAIR(vector_load_over_the_end) {
  run(R"(
    kernel void window(global const int* in, global int* out) {
      const int i = min((int)get_global_id(0), 253);
      const int3 three = vload3(0, in + i);
      const int4 four = vload4(0, in + min(i, 252 + BUG));  // error: out-of-bounds in window
      out[get_global_id(0)] = three.z + four.x;
    })",
      {counting_buffer(), new_buffer()});
}

PAIR(histogram_with_a_bin_too_few) {
  run(R"(
    kernel void histogram(global const int* in, global int* bins) {
      atomic_inc(&bins[(in[get_global_id(0)] + BUG) / 16]);  // error: out-of-bounds in histogram
    })",
      {counting_buffer(), counting_buffer(16 * sizeof(int))});
}

PAIR(tile_without_room_for_its_halo) {
  run(R"(
    kernel void smooth(global int* out, local int* tile) {
      const int l = get_local_id(0);
      tile[l + 1] = l;  // error: out-of-bounds in smooth
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = tile[max(l, 1)];
    })",
      {new_buffer(), Local{(bug ? 64 : 65) * sizeof(int)}});
}

PAIR(local_array_overrun_into_its_neighbour) {
  run(R"(
    kernel void tiles(global int* out) {
      local int first[64], second[64];
      const int l = get_local_id(0);
      first[l] = second[l] = l;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = first[64 - l - !BUG] + second[l];  // error: out-of-bounds in tiles
    })",
      {new_buffer()});
}

PAIR(private_array_overrun_in_a_loop) {
  run(R"(
    kernel void powers(global int* out, int count) {
      int values[8];
      int* const end = values + count + BUG;
      for (int* p = values; p != end; ++p) *p = 1 << (p - values);  // error: out-of-bounds in powers
      out[get_global_id(0)] = end[-1 - BUG];
    })",
      {new_buffer(), 8});
}

PAIR(constant_table_with_an_entry_too_few) {
  run(R"(
    constant int days[12] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    kernel void look_up(global int* out) {
      const int month = get_global_id(0) % 12 + 1;
      out[get_global_id(0)] = days[month - !BUG];  // error: out-of-bounds in look_up
    })",
      {new_buffer()});
}

PAIR(async_copy_longer_than_its_source) {
  run(R"(
    kernel void stage(global const int* in, global int* out) {
      local int tile[65];
      event_t copied = async_work_group_copy(tile, in + 64 * get_group_id(0), 64 + BUG, 0);  // error: out-of-bounds in stage
      wait_group_events(1, &copied);
      out[get_global_id(0)] = tile[63 - get_local_id(0)];
    })",
      {counting_buffer(), new_buffer()});
}

PAIR(image_read_outside_with_no_addressing_mode) {
  static int pixels[kCount];
  run(R"(
    constant sampler_t sampler = CLK_FILTER_NEAREST | (BUG ? CLK_ADDRESS_NONE : CLK_ADDRESS_CLAMP);
    kernel void shift(read_only image2d_t image, global int* out) {
      const int x = get_global_id(0);
      out[x] = read_imagei(image, sampler, (int2)(x + 1, 0)).x;  // error: out-of-bounds in shift
    })",
      {new_image(kCount, 1, CL_MEM_COPY_HOST_PTR, pixels), new_buffer()});
}

PAIR(image_written_past_its_width) {
  run(R"(
    kernel void paint(write_only image2d_t image) {
      const int2 at = (int2)(get_global_id(0), 0);
      if (BUG || at.x < get_image_width(image)) write_imagei(image, at, 1);  // error: out-of-bounds in paint
    })",
      {new_image(250, 2)});
}

PAIR(svm_pointer_into_the_middle_of_a_block) {
  run(R"(
    kernel void around(global int* middle) {
      middle[(int)get_global_id(0) - 128 + BUG] = 1;  // error: out-of-bounds in around
    })",
      {new_svm() + kCount / 2});
}

PAIR(overrun_in_a_program_loaded_from_a_binary) {
  cl_kernel reverse = kernel_via_binary(R"(
    kernel void reverse(global int* out) {
      out[get_global_size(0) - get_global_id(0) - !BUG] = 1;  // error: out-of-bounds in reverse
    })");
  launch(queue, reverse, {new_buffer()});
}

PAIR(vector_pointer_cast_from_any_element) {
  run(R"(
    kernel void sum(global const int* in, global int* out) {
      global const int* start = in + get_global_id(0) % 200;
      const int4 four = BUG ? *(global const int4*)start : vload4(0, start);  // error: misaligned in sum
      out[get_global_id(0)] = four.x + four.w;
    })",
      {counting_buffer(), new_buffer()});
}

PAIR(record_field_at_an_odd_offset) {
  run(R"(
    typedef struct __attribute__((packed)) { char tag; int value; } Record;
    kernel void store(global char* bytes) {
      const int i = get_global_id(0);
      if (BUG) *(global int*)(bytes + 5 * i + 1) = i;  // error: misaligned in store
      if (!BUG) ((global Record*)bytes)[i].value = i;
    })",
      {new_buffer(5 * kCount)});
}

PAIR(read_only_buffer_written_for_some_values) {
  run(R"(
    kernel void limit(global int* in, global int* out) {
      const int i = get_global_id(0);
      if (in[i] > 255 - BUG) in[i] = 0;  // error: access-flags in limit
      out[i] = in[i];
    })",
      {counting_buffer(kBytes, CL_MEM_READ_ONLY), new_buffer(kBytes, CL_MEM_WRITE_ONLY)});
}

PAIR(write_only_buffer_used_as_an_accumulator) {
  run(R"(
    kernel void set_x(global int4* out) {
      const int i = get_global_id(0);
      if (BUG) out[i].x += i;  // error: access-flags in set_x
      if (!BUG) out[i].x = i;
    })",
      {counting_buffer(4 * kBytes, CL_MEM_WRITE_ONLY)});
}
