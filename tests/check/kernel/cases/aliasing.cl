// `alias` is the same buffer as `zeros`.

kernel void in_place(global int* restrict zeros, global const int* alias) {  // aliasing warning: 256 bytes
  zeros[ID] = alias[ID] + 1;
}

kernel void separate_halves(global int* restrict zeros, global const int* restrict alias) {
  if (ID < 32) zeros[ID] = alias[32 + ID];
}

kernel void only_read(global int* restrict zeros, global int* restrict alias, global int* restrict out) {
  out[ID] = zeros[ID] + alias[ID];
}

kernel void without_restrict(global int* zeros, global int* alias, global int* restrict out) {
  zeros[ID] = 1;
  out[ID] = alias[ID];
}

// Types.

kernel void float_changed_as_short(global float* zeros, global short* alias, global float* out) {
  zeros[ID] = 1;
  alias[2 * ID + 1] = 0x4000;
  out[ID] = zeros[ID];  // aliasing warning: written as short is read as float
}

kernel void local_bits(global int* out, local float* scratch) {
  scratch[LID] = 1;
  out[ID] = ((local int*)scratch)[LID];  // aliasing warning: written as float is read as int
}

typedef union {
  float real;
  int bits;
} Word;

kernel void ways_that_are_allowed(global Word* zeros, global int* in, global int* out) {
  zeros[ID].real = 1;
  out[ID] = zeros[ID].bits;
  in[ID] = 1;
  out[ID] += ((global uint*)in)[ID] + ((global char*)in)[4 * ID] + ((global short2*)in)[ID].x;
}

kernel void memory_reused_for_another_type(global float* out, local int* scratch) {
  scratch[LID] = 1;
  ((local float*)scratch)[LID] = scratch[LID];
  out[ID] = ((local float*)scratch)[LID];
}
