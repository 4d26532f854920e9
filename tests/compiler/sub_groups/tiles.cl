// In vector code, sub-group functions are instructions, and cut the kernel into no further regions.

// CHECK: @__refcl_regions = constant [1 x ptr]
// CHECK: define {{.*}} @tiles
// CHECK: shufflevector <8 x i32>
// CHECK: bitcast <8 x i1>
// CHECK-NOT: call {{.*}}@__refcl
kernel void tiles(global uint* data, uint count) {
  for (uint i = get_sub_group_local_id(); i < count; i += get_max_sub_group_size()) {
    const uint sum = sub_group_non_uniform_scan_inclusive_add(data[get_sub_group_id() * count + i]);
    if (sum % 2) data[i] = sub_group_shuffle_xor(sum, 1) + sub_group_ballot(sum > 7).x;
  }
}
