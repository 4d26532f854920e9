// Where the result goes.

kernel void stored(global int* in, global int* out) {
  const int sum = in[ID] + (INT_MAX - 62);  // undefined-result warning: element 63 of argument 1 'out'
  out[ID] = sum / 2;
}

kernel void decides_a_branch(global int* in, global int* out) {
  if (100 / in[ID] > 3) out[ID] = 1;  // undefined-result warning: decides a branch
}

kernel void decides_an_address(global int* in, global int* out) {
  out[ID] = in[7 % in[ID] & 63];  // undefined-result warning: decides an address
}

kernel void never_used(global int* in, global int* out, local int* scratch) {
  scratch[LID] = 100 / in[ID];
  int wrapped = in[ID] * INT_MAX;
  wrapped = 1;
  out[ID] = wrapped;
}

kernel void discarded(global int* in, global int* out) {
  const int d = in[ID];
  const int q = 100 / d;
  const int2 v = 100 / (int2)(d, 1);
  const int2 is_good = (int2)(d, 1) != 0;
  out[ID] = (d != 0 ? q : 0) + select(0, q, d) + v.y + (is_good ? v : 0).x + select(0, v, is_good).x + (v & is_good).x +
            bitselect(0, v, is_good).x + q * (d != 0) + shuffle(v, (uint2)1).x + shuffle2(v, is_good, (uint2)2).y;
}

kernel void lane_that_is_kept(global int* in, global int* out) {
  const int2 v = 100 / (int2)(1, in[ID]);  // undefined-result warning: division by zero
  out[ID] = shuffle2((int2)0, v, (uint2)3).x;
}

__attribute__((noinline)) int scaled(int x) {
  return x * 0x4000000;  // undefined-result warning in through_a_call: signed overflow
}

kernel void through_a_call(global int* out) { out[ID] = scaled(ID); }

kernel void through_private_and_local_memory(global int* in, global int* out, local int* scratch) {
  int a[2] = {1, 2};
  a[ID % 2] = 5 / in[ID];  // undefined-result warning: work-item (15, 0, 0)
  scratch[LID] = a[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[ID] = scratch[15 - LID];
}

typedef struct {
  char tag;
  int value;
} Tagged;

kernel void in_a_copied_structure(global int* in, global Tagged* out) {
  Tagged t = {1, 5 / in[ID]};  // undefined-result warning: byte 4
  if (ID < 32) out[ID] = t;
}

kernel void through_a_reduction(global int* in, global int* out) {
  const int sum = work_group_reduce_add(5 / (in[ID] - 3));  // undefined-result warning
  if (ID == 9) out[0] = sum;
}

kernel void left_out_of_a_scan(global int* out) { out[ID] = work_group_scan_exclusive_max(5 / (15 - LID)); }

kernel void through_a_broadcast(global int* out) {
  const int q = 5 / LID;
  const int r = 5 % LID;  // undefined-result warning
  out[ID] = work_group_broadcast(q, 1) + work_group_broadcast(r, 0);
}

kernel void through_an_atomic(global int* zeros) {
  atomic_add(zeros, 5 / ID);  // undefined-result warning
}

kernel void into_an_image(write_only image2d_t canvas) {
  write_imagef(canvas, (int2)(ID % 8, ID / 8), (float4)(5 / ID));  // undefined-result warning: pixel (0, 0)
}

kernel void one_warning_for_a_chain(global int* in, global int* out) {
  int h = (in[ID] + 1) * 1664525 * 1664525;  // undefined-result warning
  h = h * 1664525 + 1013904223;
  out[ID] = h * 22695477;
}

// Integers.

kernel void wrapping_that_is_defined(global int* in, global uint* out) {
  char c = 127;
  short s = 32767;
  c += in[ID];
  ++s;
  out[ID] = in[ID] * 0xffffffffu + c + s + (in[ID] << 31) + add_sat(INT_MAX, in[ID]) + abs(INT_MIN + in[ID]);
}

#define AFFINE(x) ((x) * 0x4000000 + 1)

kernel void vectors(global int* in, global int* out) {
  int2 v = (int2)(1, in[ID]);
  out[ID] = AFFINE(v).x + AFFINE(as_uint2(v)).y + (convert_short2(v) * (short)0x4000).y;
  out[ID] = AFFINE(v).y;  // undefined-result warning: work-item (32, 0, 0)
  v += INT_MAX - 1;       // undefined-result warning: work-item (2, 0, 0)
  out[ID] = v.y;
}

kernel void negation(global int* in, global int* out) {
  out[ID] = -(INT_MIN + in[ID]);  // undefined-result warning: signed overflow
}

kernel void least_by_minus_one(global int* in, global int* out) {
  out[ID] = (INT_MIN + in[ID]) / (in[0] - 1);  // undefined-result warning: by -1
}

kernel void factors(global int* in, global int* out) {
  out[ID] = mul24(-(1 << 23) + in[ID], 2) + mul24((1u << 24) - 1 - in[ID], 2u);
  out[ID] = mad24((1 << 23) - 63 + in[ID], 2, 1);  // undefined-result warning: work-item (63, 0, 0)
}

kernel void bounds_of_integers(global int* in, global int* out) {
  out[ID] = clamp(5, -1, in[ID]) + clamp(5u, (uint)in[ID], 0x80000000u);
  out[ID] = clamp((int2)5, 1, in[ID]).y;  // undefined-result warning: reversed bounds
}

kernel void bit_fields(global int* out) {
  out[ID] = bitfield_extract_unsigned(ID, 16, LID + 1);
  out[ID] = bitfield_extract_unsigned(ID, 16, LID + 2);  // undefined-result warning: work-item (15, 0, 0)
}

kernel void subscript_of_a_vector(global int* out) {
  int4 v = ID;
  out[ID] = v[LID % 4];
  out[ID] = v[LID % 5];  // undefined-result warning: work-item (4, 0, 0)
  v[LID % 5] = 1;        // undefined-result warning: work-item (4, 0, 0)
  out[ID] = v.x;
}

// Floating point.

kernel void conversions_that_just_fit(global float* zeros, global long* out) {
  const float z = zeros[0];
  if (ID >= 32) return;
  out[ID] = (uchar)(z + 255.9f) + (uint)(z - 0.9f) + convert_uchar_rte(z + 255.4f) + convert_uchar_rte(z - 0.5f) +
            convert_uchar_rtp(z + 255) + convert_uchar_rtp(z - 0.9f) + convert_char_rtn(z - 128) +
            convert_char_rtn(z + 127.9f) + convert_char(z - 128.9f) + convert_int_sat(1 / z) + convert_char(ID * 100);
  out[ID] = (int)(z - 0x1p31f);
  out[ID] = (long)(z - 0x1p63f);
}

kernel void conversions_that_just_do_not(global float* zeros, global int* out) {
  const float z = zeros[0];
  out[ID] = (uchar)(z + 256);                      // undefined-result warning: out-of-range conversion
  out[ID] = (uint)(z - 1);                         // undefined-result warning
  out[ID] = (int)(z + 0x1p31f);                    // undefined-result warning
  out[ID] = (long)(z + 0x1p63f);                   // undefined-result warning
  out[ID] = (int)(z / z);                          // undefined-result warning
  out[ID] = convert_uchar_rte(z + 255.5f);         // undefined-result warning
  out[ID] = convert_uchar_rte(z - 0.6f);           // undefined-result warning
  out[ID] = convert_uchar_rtp(z + 255.1f);         // undefined-result warning
  out[ID] = convert_char_rtn(z - 128.1f);          // undefined-result warning
  out[ID] = convert_short2((float2)(z, 32768)).y;  // undefined-result warning
  out[ID] = convert_short2((float2)(z, 32768)).x;
}

kernel void extrema(global float* zeros, global float* out) {
  const float z = zeros[0];
  out[ID] = fmax(z / z, 1) + max(z, -INFINITY) + clamp(z / z, 0.0f, 1.0f);
  out[ID] = max(z / z, 1.0f);         // undefined-result warning: min or max of a NaN
  out[ID] = min((float2)1, z / z).y;  // undefined-result warning
}

kernel void ranges(global float* zeros, global float* out) {
  const float z = zeros[0];
  out[ID] = clamp(1.0f, z, z) + smoothstep(z, 1.0f, 2.0f) + mix(1.0f, 2.0f, z) + mix(1.0f, 2.0f, z + 1);
  out[ID] = clamp(1.0f, z + 1, z);      // undefined-result warning: reversed bounds
  out[ID] = smoothstep(z, z, 2.0f);     // undefined-result warning: reversed bounds
  out[ID] = mix(1.0f, 2.0f, z + 1.5f);  // undefined-result warning: from 0 to 1
}

kernel void image_coordinate(read_only image2d_t picture, global float* zeros, global float* out) {
  const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  out[ID] = read_imagef(picture, edge, (float2)(1e30f, 0)).x;
  out[ID] = read_imagef(picture, edge, (float2)(1 / zeros[0], 0)).x;  // undefined-result warning: coordinate
}
