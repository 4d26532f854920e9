kernel void vector_at_an_odd_element(global int* in, global int* out) {
  out[ID] = dot(convert_float4(*(global int4*)(in + 1)), (float4)1);  // misaligned: multiple of 16; this is byte 4
}

kernel void vload_needs_only_the_element(global int* in, global int* out) { out[ID] = vload4(0, in + 1).y; }

kernel void vload_below_the_element(global char* in, global int* out) {
  out[ID] = vload2(0, (global int*)(in + 1)).y;  // misaligned
}

kernel void word_in_private_bytes(global int* out) {
  char bytes[16] = {0};
  out[ID] = *(int*)(bytes + 4);
  out[ID] = *(int*)(bytes + ID % 8);  // misaligned
}

kernel void vector_in_a_local_array(global int* out) {
  local char before[3];
  local int words[64];
  before[0] = 0;  // data-race warning
  ((local int4*)words)[LID] = 1;
}

kernel void misaligned_atomic(local int* scratch) {
  if (LID == 0) atomic_xchg((local int*)((local char*)scratch + 2), 1);  // misaligned: atomic write
}

typedef struct __attribute__((packed)) {
  char tag;
  int value;
} Packed;

kernel void packed_structure(global Packed* in, global int* out) { out[ID] = in[ID % 50].value; }

kernel void writes_read_only(global int* readable) {
  readable[ID] = 1;  // access-flags: CL_MEM_READ_ONLY
}

kernel void updates_write_only(global int* writable) {
  writable[ID] += 1;  // access-flags: CL_MEM_WRITE_ONLY
}

kernel void atomic_on_write_only(global int* writable) {
  atomic_inc(writable);  // access-flags: CL_MEM_WRITE_ONLY
}

kernel void write_that_is_never_reached(global int* readable, global int* writable) {
  writable[ID] = readable[ID];
  if (readable[ID] < 0) readable[ID] = 0;
}

kernel void components_of_write_only(global int4* writable) {
  if (ID < 16) writable[ID].yw = (int2)(1, 2);
}

kernel void atomic_that_only_writes(global int* writable) { atomic_xchg(writable, 1); }

kernel void vector_at_an_odd_local_element(void) {
  local float tile[8];
  if (LID == 0) *(local float4*)&tile[1] = 0;  // misaligned
  if (LID == 1) ((local float4*)tile)[1].zw = 0;
}

// All of a macro's code is at one place, but only the middle call reads.
#define SET_AND_COUNT(flag, count) (atomic_xchg(flag, 1), atomic_inc(count), (void)atomic_xchg(flag, 2))

kernel void atomics_of_both_kinds_in_a_macro(global int* zeros, global int* writable) {
  SET_AND_COUNT(zeros, writable);  // access-flags: CL_MEM_WRITE_ONLY
}

kernel void aligned_halves(global half* zeros, global float* out) {
  out[ID] = vloada_half4(1, zeros).x + vloada_half3(1, zeros).z + vload_half4(0, zeros + 1).x;
  out[ID] = vloada_half4(0, zeros + 2).x;                // misaligned: a multiple of 8
  out[ID] = vloada_half3(0, zeros + 2).x;                // misaligned: a multiple of 8
  if (ID == 0) vstorea_half2((float2)1, 0, zeros + 33);  // misaligned: a multiple of 4
}
