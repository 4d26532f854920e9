// Uses.

kernel void sum_that_starts_unset(global int* in, global int* out) {
  int sum;
  for (int i = 0; i < 4; ++i) sum += in[i];
  out[ID] = sum;  // uninitialized: stored to global memory
}

kernel void set_on_one_path(global int* out) {
  int flag;
  if (ID != 7) flag = 1;
  if (ID < 100 &&  //
      flag > 0) {  // uninitialized: work-item (7, 0, 0)
    out[ID] = 1;
  }
}

kernel void set_on_the_path_that_uses_it(global int* out) {
  int value;
  if (ID % 2) value = 1;
  out[ID] = ID % 2 ? value + 1 : 0;
}

kernel void reborn_in_each_iteration(global int* out) {
  for (int i = 0; i < 2; ++i) {
    int a[2];
    if (i == 0) a[ID % 2] = 1;
    out[ID] = a[ID % 2] + 1;  // uninitialized
  }
}

kernel void as_an_index(global int* out, global int* in, global int* zeros) {
  zeros[ID] = in[out[ID]];  // uninitialized: element 0 of argument 0 'out'
}

kernel void in_a_switch(global int* out, global int* zeros) {
  switch (out[ID]) {  // uninitialized: branch
    case 1: zeros[ID] = 1;
  }
}

kernel void new_buffer_accumulates(global float* out) {
  out[ID] = 0.0f * out[ID] + 1.0f;  // uninitialized
}

kernel void counter_that_was_never_cleared(global int* out) {
  atomic_inc(out);  // uninitialized
}

kernel void counter_set_by_an_exchange(global int* out) {
  atomic_xchg(out + ID, 0);
  atomic_inc(out + ID);
}

kernel void local_bins_never_cleared(global int* out, local int* scratch) {
  atomic_inc(scratch + LID % 4);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (LID < 4) out[ID] = scratch[LID];  // uninitialized
}

kernel void local_memory_is_new_in_each_group(global int* out, local int* scratch) {
  if (GROUP == 0) scratch[LID] = 1;
  out[ID] = scratch[LID] + 1;  // uninitialized: work-item (16, 0, 0)
}

kernel void through_a_math_function(global float* out) {
  float x;
  out[ID] = sqrt(x);  // uninitialized
}

kernel void new_svm(global int* svm) {
  svm[ID] += 1;  // uninitialized
}

kernel void fine_grained_svm(global int* fine) { fine[ID] += 1; }

kernel void host_memory(global int* borrowed) { borrowed[ID] += 1; }

kernel void new_image(read_only image2d_t canvas, global float* out) {
  out[ID] = read_imagef(canvas, (int2)(0, 0)).x + 1.0f;  // uninitialized: pixel (0, 0)
}

// Copies.

kernel void plain_copy_is_silent(global int* out, global int* zeros) { zeros[ID] = out[ID]; }

kernel void copy_carries_the_state(global int* out, global int* zeros, local int* scratch) {
  scratch[LID] = out[ID];
  zeros[ID] = scratch[LID];
  zeros[ID] += 1;  // uninitialized
}

kernel void computed_but_never_stored(global int* out, local int* scratch) {
  scratch[LID] = out[ID] * 2;
  out[ID] = 1;
}

kernel void async_copy_carries_the_state(global int* out, global int* zeros, local int* scratch) {
  event_t e = async_work_group_copy(scratch, out, 16, 0);
  wait_group_events(1, &e);
  zeros[ID] = -scratch[LID];  // uninitialized
}

typedef struct {
  char tag;
  short unused;
  int value;
} Padded;

__attribute__((noinline)) Padded make(int value) {
  Padded p;
  p.tag = 1;
  p.value = value;
  return p;
}

__attribute__((noinline)) int weigh(Padded p) { return p.tag * p.value; }
__attribute__((noinline)) int twice(int x) { return 2 * x; }
__attribute__((noinline)) void set(int* p) { *p = 1; }

kernel void padding(global Padded* out, global int* zeros) {
  if (ID >= 32) return;
  out[ID] = make(ID);
  zeros[ID] = weigh(out[ID]);
}

kernel void member_that_is_not_set(global int* out) {
  out[ID] = make(ID).unused + 1;  // uninitialized
}

kernel void result_in_a_copied_structure(global Padded* out) {
  int x;
  Padded p = make(twice(x));
  if (ID < 32) out[ID] = p;  // uninitialized
}

kernel void set_by_a_helper(global int* out) {
  int x;
  set(&x);
  set(out + ID);
  out[ID] += twice(x);
}

kernel void set_through_an_integer(global int* out) {
  int a[2];
  volatile ulong addresses[1] = {(ulong)a};
  *(private int*)addresses[0] = 1;
  out[ID] = a[0] + 1;
}

// Parts of values.

kernel void fourth_lane(global float3* out, global float* zeros) {
  if (ID >= 16) return;
  float3 v;
  v.x = 1, v.y = 2, v.z = 3;
  out[ID] = v * 2;
  zeros[ID] = length(out[ID]);
}

kernel void unused_lanes(global float* out) {
  float4 v;
  v.xy = (float2)(1, 2);
  v = sqrt(v * 2);
  out[ID] = v.x + v.y;
}

kernel void used_lane(global float* out) {
  float4 v;
  v.xy = (float2)(1, 2);
  out[ID] = dot(v, v);  // uninitialized
}

kernel void not_selected(global int* out) {
  int x;
  int2 v;
  v.x = 1;
  out[ID] = select(x, 1, ID < 64) + bitselect(x, 1, -1) + shuffle(v, (uint2)0).y + (ID < (int2)(64, 0) ? v : 2).y;
}

kernel void selected(global int* out) {
  int x;
  out[ID] = select(x, 1, ID < 63) + 1;  // uninitialized: work-item (63, 0, 0)
}

kernel void masked_away(global int* out, global int* zeros) {
  int x;
  out[ID] = (x & 0) + (x | -1) + x * zeros[ID] + (x & zeros[ID]);
}

kernel void bytes_of_a_word(global int* out, global int* zeros) {
  ((global char*)(out + ID))[1] = 1;
  zeros[ID] = (out[ID] >> 8) & 0xff;
  zeros[ID] = out[ID] & 0xffff;  // uninitialized
}

kernel void broadcast_from_the_one_that_has_it(global int* out) {
  int x;
  if (LID == 0) x = 1;
  out[ID] = work_group_broadcast(x, 0) + 1;
}

kernel void reduction_with_one_unset(global int* out) {
  int x;
  if (LID != 15) x = 1;
  const int before = work_group_scan_exclusive_min(x);
  const int all = work_group_reduce_add(x);
  out[ID] = before;
  if (LID == 0) out[ID] = all;  // uninitialized
}

kernel void source_is_named_across_a_barrier(global int* out, local int* scratch) {
  const int x = scratch[LID];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[ID] = x + 1;  // uninitialized: element 0 of local argument 1 'scratch'
}

// Single bits.

#define FILL(word, merge)                               \
  for (int i = 0; i < count; ++i) {                     \
    const uint m = 7u << 3 * i, v = (ID & 7u) << 3 * i; \
    word = merge;                                       \
  }

kernel void words_filled_field_by_field(global uint* zeros) {
  const int count = 11;
  uint w[5];
  FILL(w[0], (w[0] & ~m) | v)
  FILL(w[1], bitselect(w[1], v, m))
  FILL(w[2], w[2] << 3 | (ID & 7))
  FILL(w[3], w[3] * 8 + (ID & 7))
  FILL(w[4], (w[4] | m) & (v | ~m))
  uint x;
  FILL(x, x ^ ((x ^ v) & m))
  zeros[ID] = w[0] + w[1] + w[2] + w[3] + w[4] + x;
}

kernel void word_with_two_bits_left(global uint* zeros) {
  const int count = 10;
  uint w;
  FILL(w, (w & ~m) | v)
  zeros[ID] = (w & 0x3fffffff) / 3;
  zeros[ID] = w;      // uninitialized warning
  zeros[ID] = w | 1;  // uninitialized
  zeros[ID] = w / 3;  // uninitialized
}

kernel void global_words_filled_in_place(global uint* out, global uint* out2) {
  for (int i = 0; i < 32; ++i) {
    if ((ID >> i % 6 & 1) != 0) {
      out[ID] |= 1u << i;
    } else {
      out[ID] &= ~(1u << i);
    }
  }
  const int count = 5;
  FILL(out2[ID], (out2[ID] & ~m) | v)
}

kernel void functions_that_move_bits(global uint* zeros) {
  uint rotated, inserted, low;
  for (int i = 0; i < 4; ++i) {
    rotated = (rotate(rotated, 8u) & ~0xffu) | ID;
    inserted = bitfield_insert(inserted, (uint)ID, 8 * i, 8);
  }
  low = low << 8 | ID;
  zeros[ID] = rotated + inserted + convert_uchar(low) + low % 256 + bitfield_extract_unsigned(low, 2, 6) +
              (bit_reverse(low) >> 24) + (upsample(low, 1u) & 0xff00000000) + ((low | 1) != 0);
  zeros[ID] = bitfield_extract_unsigned(low, 2, 7) + 1;  // uninitialized
  zeros[ID] = low / 256 + 1;                             // uninitialized
  zeros[ID] = low == 0;                                  // uninitialized: element 0
}

kernel void words_filled_by_atomics(global uint* out, local uint* scratch) {
  atomic_and(scratch, ~(3u << 2 * LID));
  atomic_and(out + ID % 2, ~(1u << ID / 2));
  barrier(CLK_LOCAL_MEM_FENCE);
  if (ID >= 2) out[ID] = *scratch + 1;
}

kernel void flags_that_were_never_cleared(global uint* out) {
  atomic_or(out, 1u << LID);  // uninitialized
}

kernel void bitmap_that_was_never_cleared(global uint* out) {
  out[ID] |= 1u << LID;  // uninitialized: element 0 of argument 0 'out'
}

// Results that nothing has set.

kernel void unset_scalar_is_stored(global int* out) {
  int result;
  if (ID != 5) result = 1;
  out[ID] = result;  // uninitialized warning: element 5 of argument 0 'out'
}

kernel void unset_elements_are_stored(global float3* out, global int* zeros, local int* scratch) {
  float3 v[2];
  v[0] = 1;
  if (ID < 16) out[ID] = v[ID % 2];  // uninitialized warning
  zeros[ID] = scratch[LID];          // uninitialized warning
}

kernel void vector_with_a_spare_component(global float4* out) {
  float4 v;
  v.xyz = 1;
  if (ID < 16) out[ID] = v;
}

int sign_of(int x) {
  if (x > 0) return 1;
  if (x < 0) return -1;
}

kernel void missing_return(global int* out) {
  sign_of(0);
  out[ID] = sign_of(ID + 1);
  out[ID] = sign_of(ID);                 // uninitialized warning: without a return
  if (sign_of(ID - 3) > 0) out[ID] = 0;  // uninitialized: work-item (3, 0, 0)
}
