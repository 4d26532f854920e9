// Where OpenCL C leaves a result open, refcl's is the same with checks on.

kernel void division_by_a_constant_zero(global int* checked) {
  checked[ID] = ID / 0 == ID && ID % 0 == 0 && (uint)ID / 0u == ID && all((int2)ID / (int2)(1, 0) == ID);
}

kernel void division_that_overflows(global int* checked) {
  int least = INT_MIN;
  int minus_one = -1;
  checked[ID] = least / minus_one == INT_MIN && least % minus_one == 0;
}

kernel void conversion_out_of_range(global int* checked) {
  float large = 1e20f;
  checked[ID] = (int)large == INT_MAX && (uint)-large == 0 && convert_int_sat(large) == INT_MAX;
}

kernel void constant_without_a_value(global int* checked, global int* zeros) {
  zeros[ID] = (int)NAN + ID;
  checked[ID] = zeros[ID] == ID;
}

kernel void multiply_and_add_are_fused(global int* checked) {
  float a = 1 + 0x1p-12f;
  checked[ID] = a * a - 1 == 0x1p-11f + 0x1p-24f;
}

int number_unless(bool traps) {
  if (traps) __builtin_trap();
  return 1;
}

global int* pointer_unless(bool is_unreachable, global int* pointer) {
  if (is_unreachable) __builtin_unreachable();
  return pointer;
}

kernel void trap_returns_zero(global int* checked, global int* in) {
  global int* null = pointer_unless(true, in);
  checked[ID] = number_unless(true) == 0 && null == NULL;
}

kernel void restrict_is_ignored_beside_a_barrier(global int* checked, global int* restrict zeros,
                                                 global int* restrict alias) {
  barrier(CLK_GLOBAL_MEM_FENCE);
  zeros[ID] = 1;
  alias[ID] = 2;
  checked[ID] = zeros[ID] == 2;
}

typedef long Wide __attribute__((ext_vector_type(256), aligned(8)));

kernel void vector_wider_than_a_long16(global int* checked, global int* in) {
  local Wide copy;
  if (LID == 0) copy = (Wide)(in[7]);
  barrier(CLK_LOCAL_MEM_FENCE);
  checked[ID] = ((local long*)&copy)[4 * ID + 3] == 7;
}
