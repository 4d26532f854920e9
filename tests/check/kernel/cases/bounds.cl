#include "included.h"

// Arguments.

kernel void one_past_the_end(global int* out) {
  out[ID + 1] = 1;  // out-of-bounds: argument 0 'out' holds 256 bytes (64 ints); this is element 64
}

kernel void before_the_start(global int* out, global const int* in) {
  out[ID] = in[ID - 1];  // out-of-bounds: element -1
}

kernel void guarded_neighbours(global int* out, global const int* in) {
  out[ID] = (ID > 0 ? in[ID - 1] : 0) + (ID < 63 ? in[ID + 1] : 0);
}

kernel void far_access_that_lands_in_another_buffer(global int* zeros, global int* in) {
  zeros[(in - zeros) + ID] = 1;  // out-of-bounds: 'zeros'
}

kernel void outside_a_sub_buffer_but_inside_its_parent(global int* sub) {
  sub[ID + 1] = 1;  // out-of-bounds: sub-buffer argument 0
}

kernel void pointer_that_leaves_and_comes_back(global int* out) {
  global int* far = out + 100000;
  far[ID - 100000] = 1;
}

kernel void unused_result_is_still_a_read(global int* in) {
  int unused = in[ID + 64];  // out-of-bounds: read
}

kernel void bad_read_gives_zero_and_bad_write_is_dropped(global int* checked, global int* in) {
  int row[2] = {7, 7};
  row[2 + ID % 2] = 9;    // out-of-bounds: private array
  int bad = in[ID + 64];  // out-of-bounds
  checked[ID] = bad == 0 && row[0] == 7 && row[1] == 7;
}

kernel void null_argument(global int* null, global int* out) {
  out[ID] = null[ID];  // out-of-bounds: null pointer
}

kernel void null_argument_that_is_tested(global int* null, global int* out) { out[ID] = null ? null[ID] : 0; }

kernel void null_variable(global int* out) {
  global int* p = ID == 5 ? 0 : out + ID;
  *p = 1;  // out-of-bounds: the pointer is null
}

kernel void constant_argument(constant int* in, global int* out) {
  out[ID] = in[2 * ID];  // out-of-bounds
}

kernel void local_argument(local int* scratch, local int* scratch2) {
  scratch[LID + 32] = 1;  // out-of-bounds: local argument 0 'scratch'
}

// Variables.

constant int table[4] = {1, 2, 3, 4};
global int counters[8];

kernel void constant_array(global int* out) {
  out[ID] = table[ID % 5];  // out-of-bounds: constant array 'table'
}

kernel void constant_subscript_that_the_optimizer_would_erase(global int* out) {
  int a[4] = {0};
  int i = 4;
  a[i] = 1;  // out-of-bounds
  out[ID] = a[0];
}

kernel void program_scope_array(void) {
  if (ID == 8) counters[ID] = 1;  // out-of-bounds: program-scope array 'counters'
}

kernel void local_array_next_to_another(global int* out) {
  local int first[16];
  local int second[16];
  second[LID] = 0;
  first[LID + 1] = 1;  // out-of-bounds: local array 'first'
}

kernel void scalar_read_as_a_vector(global int4* out) {
  int x = ID;
  if (ID == 0) *out = *(int4*)&x;  // out-of-bounds
}

typedef struct {
  int values[4];
  int next;
} Record;

kernel void member_array(global Record* out) {
  if (ID == 0) out->values[ID + 4] = 1;  // out-of-bounds: the subscript is 4
}

kernel void row_of_a_matrix(void) {
  local int tile[4][4];
  if (LID == 4) tile[0][LID] = 1;  // out-of-bounds: the subscript is 4
}

kernel void matrix_through_a_flat_pointer(void) {
  local int tile[4][4];
  local int* flat = &tile[0][0];
  flat[LID] = 1;
}

kernel void end_of_a_member_as_a_limit(global int* out) {
  Record r;
  for (int* p = r.values; p != &r.values[4]; ++p) *p = 1;
  out[ID] = r.values[3];
}

typedef struct {
  int count;
  int rest[1];
} Header;

kernel void open_ended_member(global Header* out) {
  if (ID < 63) out->rest[ID] = 1;
}

// How pointers travel.

__attribute__((noinline)) global int* advance(global int* p, int count) { return p + count; }
__attribute__((noinline)) void put(int* p, int index) {
  p[index] = 1;  // out-of-bounds in generic_private, generic_local, generic_global
}

kernel void through_a_result(global int* out) {
  *advance(out, ID + 1) = 1;  // out-of-bounds: 'out'
}

kernel void generic_private(void) {
  int a[4];
  put(a, ID % 5);
}

kernel void generic_local(local int* scratch) { put(scratch, LID + 1); }

kernel void generic_global(global int* out) { put(out, ID + 1); }

kernel void generic_in_bounds(global int* out, local int* scratch) {
  int a[64];
  put(ID % 3 == 0 ? (int*)a : ID % 3 == 1 ? (int*)out : (int*)scratch - ID + LID, ID);
}

kernel void in_an_included_file(global int* out) { included_store(out, ID + 1); }

kernel void through_a_select(global int* out, local int* scratch, global int* small) {
  global int* p = ID % 2 ? out : small;
  p[ID] = 1;  // out-of-bounds: 'small'
}

kernel void swapped_in_a_loop(global int* in, global int* small) {
  global int* a = in;
  global int* b = small;
  for (int i = 0; i < 2; ++i) {
    int unused = a[i == 0 ? ID : ID % 4];
    global int* t = a;
    a = b;
    b = t;
  }
}

typedef struct {
  global int* data;
  int* own;
} View;

__attribute__((noinline)) int view_at(View view, int index) {
  return view.data[index];  // out-of-bounds in kept_in_a_structure: 'in'
}

kernel void kept_in_a_structure(global int* in, global int* out) {
  View view = {in + (out - in)};
  out[ID] = view_at(view, ID);
}

kernel void one_based_pointer_in_a_structure(global int* in, global int* out) {
  View views[2] = {{in - 1}, {in + 64}};
  View copy = views[ID % 2];
  out[ID] = view_at(copy, ID % 2 ? -1 : 1);
}

kernel void private_array_through_a_structure(global int* out) {
  int a[4];
  View view = {out, a};
  view.own[ID % 5] = 1;  // out-of-bounds: private array
}

kernel void kept_in_local_memory(global int* out) {
  global int* local shared;
  if (LID == 0) shared = out + 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  shared[ID] = 1;  // out-of-bounds: 'out'
}

kernel void made_from_an_integer(global int* out) {
  *(global int*)((ulong)out + 4 * (ID + 1)) = 1;  // out-of-bounds: 'out'
}

kernel void difference_of_integers(global int* in, global int* out) {
  ((global int*)((ulong)in + ((ulong)out - (ulong)in)))[ID] = 1;
}

constant char* constant names[2] = {"ab", "cde"};

kernel void table_of_strings(global int* out) { out[ID] = names[ID % 2][2]; }

kernel void svm_block(global int* svm) {
  svm[ID + 1] = 1;  // out-of-bounds: SVM allocation of argument 0
}

kernel void svm_pointer_in_svm(global ulong* links) {
  ((global int*)links[0])[ID + 1] = 1;  // out-of-bounds: an SVM allocation holds 256 bytes
}

kernel void svm_pointer_in_svm_in_bounds(global ulong* links) { ((global int*)links[0])[ID] = 1; }

kernel void wild_pointer(global ulong* in) {
  *(global int*)(in[0] + 0x123450000) = 1;  // out-of-bounds: in no buffer
}

// Built-ins.

kernel void vector_load_over_the_end_keeps_what_fits(global int* in, global int* checked) {
  int4 v = vload4(0, in + ID);  // out-of-bounds: read of 16 bytes
  checked[ID] = v.x == ID && v.w == (ID < 61 ? ID + 3 : 0);
}

kernel void three_components_to_the_end(global int* in, global int* out) {
  if (ID < 21) vstore3(vload3(ID, in + 1), ID, out + 1);
}

kernel void half_store(global half* out) {
  vstore_half(1.0f, 2 * ID + 2, out);  // out-of-bounds: write of 2 bytes
}

kernel void atomic(global int* zeros) {
  atomic_inc(zeros + ID + 1);  // out-of-bounds: atomic write
}

kernel void compare_and_swap_loop_ends(global atomic_int* zeros) {
  int expected = 0;
  while (!atomic_compare_exchange_weak(zeros + 64, &expected, 1)) {  // out-of-bounds
  }
}

kernel void second_result(global float* out) {
  sincos(1.0f, out + ID + 1);  // out-of-bounds
}

kernel void second_result_in_bounds(global int* checked) {
  int exponent;
  float3 whole;
  fract((float3)2.5f, &whole);
  checked[ID] = frexp(8.0f, &exponent) == 0.5f && exponent == 4 && whole.z == 2.0f;
}

kernel void structure_copy(global Record* in) {
  Record r = in[ID % 13];  // out-of-bounds: read of 20 bytes
}

kernel void async_copy_too_long(global int* in, local int* scratch, global int* checked) {
  event_t e = async_work_group_copy(scratch, in, 17, 0);  // out-of-bounds: element 16
  wait_group_events(1, &e);
  checked[ID] = scratch[LID] == LID;
}

kernel void async_copy_strided(global int* in, local int* scratch) {
  event_t e = async_work_group_strided_copy(scratch, in, 16, 5, 0);  // out-of-bounds: 'in'
  wait_group_events(1, &e);
}

kernel void prefetch_is_a_hint(global int* in) { prefetch(in + 1000, 1000); }

// Images.

constant sampler_t unaddressed = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
constant sampler_t bordered = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;

kernel void image_write(write_only image2d_t canvas) {
  write_imagef(canvas, (int2)(ID % 8 + 1, ID / 8), 1.0f);  // out-of-bounds: 8 x 8 pixels; this is at (8, 0)
}

kernel void image_read_without_addressing(read_only image2d_t picture, global float* out) {
  out[ID] = read_imagef(picture, unaddressed, (float2)(ID, 0)).x;  // out-of-bounds
  out[ID] = read_imagef(picture, (int2)(0, -1)).x;                 // out-of-bounds
}

kernel void image_read_with_a_border(read_only image2d_t picture, write_only image2d_t canvas) {
  write_imagef(canvas, (int2)(ID % 8, ID / 8), read_imagef(picture, bordered, (float2)(ID - 20, 0.3f)));
}

kernel void image_write_reaches_its_pixel(read_write image2d_t canvas, global int* checked) {
  write_imagef(canvas, (int2)(ID % 8, ID / 8), (float4)(ID, 1, 2, 3));
  atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
  checked[ID] = all(read_imagef(canvas, (int2)(ID % 8, ID / 8)) == (float4)(ID, 1, 2, 3));
}

// A stored pointer is known only by its address, which must not be both the end of one object and the start of the
// next.

kernel void end_of_a_local_variable(global int* checked) {
  local int a[32], b[32];
  local int* local ends[2];
  if (LID == 0) a[31] = b[31] = 5, ends[0] = a + 32, ends[1] = b + 32;
  barrier(CLK_LOCAL_MEM_FENCE);
  checked[ID] = ends[ID % 2][-1] == 5;
}

kernel void end_of_a_local_argument(global int* checked, local int* block, local int* block2) {
  local int* local end;
  if (LID == 0) block[31] = 5, end = block + 32;
  barrier(CLK_LOCAL_MEM_FENCE);
  checked[ID] = end[-1] == 5;
}

global int left[4] = {1, 2, 3, 4}, right[4] = {5, 6, 7, 8};
global int* global borders[2] = {left + 4, right};

kernel void end_of_a_program_variable(global int* checked) { checked[ID] = borders[0][-1] + left[0] + right[0] == 10; }

kernel void start_of_a_variable_that_the_kernel_does_not_name(global int* checked) {
  checked[ID] = borders[1][0] + left[0] == 6;
}

kernel void through_the_end_of_a_program_variable(global int* out) {
  out[ID] = borders[0][0] + left[0] + right[0];  // out-of-bounds: 'left'
}

global int secret = 7;
global ulong address_of_secret;

kernel void store_an_address_for_the_next_kernel() {
  if (ID == 0) address_of_secret = (ulong)&secret;
}

kernel void variable_known_only_by_its_address(global int* checked) {
  checked[ID] = *(global int*)address_of_secret == 7;
}

// Scopes.

kernel void after_its_block(global int* out) {
  int* p;
  {
    int a[2] = {ID, 1};
    p = a;
    out[ID] = p[1];
  }
  out[ID] = p[ID % 2];  // out-of-bounds: after its scope
}

__attribute__((noinline)) int* own_array(int x) {
  int a[2] = {x, 1};
  int* p = a;
  return p;
}

kernel void after_its_function(global int* out) {
  out[ID] = own_array(ID)[ID % 2];  // out-of-bounds: after its scope
}

void leak_parameter(int x, int** p) { *p = &x; }

kernel void through_an_output_parameter(global int* out) {
  int* p;
  leak_parameter(ID, &p);
  *p = 1;  // out-of-bounds: write of a private variable after its scope
}

__attribute__((noinline)) int* second(int* pair) { return pair + 1; }

__attribute__((noinline)) int sum_of_own(int x) {
  int pair[2] = {x, 1};
  return *second(pair) + pair[0];
}

kernel void in_scope_in_each_iteration(global int* checked) {
  int sum = 0;
  for (int i = 0; i < 3; ++i) {
    int pair[2] = {0, i};
    sum += *second(pair) + sum_of_own(i);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  checked[ID] = sum == 9;
}
