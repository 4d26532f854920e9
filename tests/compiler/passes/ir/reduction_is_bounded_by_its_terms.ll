; PASS: vary
; CHECK: %sum = call
; CHECK-NEXT: [[SIZE:%[0-9]+]] = call double @llvm.fabs.f64(double %x)
; CHECK-NEXT: [[SIZES:%[0-9]+]] = call double @_Z21work_group_reduce_addd(double [[SIZE]])
; CHECK-NEXT: [[TERMS:%[0-9]+]] = call double @_Z21work_group_reduce_addd(double 1.0
; CHECK-NEXT: @refcl_vary_real(i32 11, i32 64, i32 1, double %sum, double [[SIZES]], double [[TERMS]],
define void @kernel(double %x) {
  %sum = call double @_Z21work_group_reduce_addd(double %x)
  ret void
}

declare double @_Z21work_group_reduce_addd(double)
