// The input of show_ir's test, with what it must print at each stage.
// frontend: call {{.*}} @_Z3expf(
// quick: @{{.*}} = {{.*}}constant [1 x ptr]
// scalar: @llvm.fma.f32(
// vector: @llvm.fma.v{{[0-9]+}}f32(
// checked: @__refcl_check_
// screened: @__refcl_screen_access_rows(
// bounded: @llvm.fma.v{{[0-9]+}}f32(
// varied: @refcl_vary_real(
kernel void exponentials(global float* x) { x[get_global_id(0)] = fma(exp(x[get_global_id(0)]), 2, 1); }
