; PASS: vary_relaxed
; CHECK: %sum = fadd
; CHECK: call double @refcl_vary_real(i32 3, i32 32, i32 1,
; Only `float` loses accuracy. The error of a logarithm is then absolute near its zero.
; CHECK: call double @refcl_vary_real(i32 5, i32 32, i32 2, double %{{[0-9]+}},
; CHECK-SAME: double 8.192000e+03, double 0x3F40000000000000,
; CHECK: call double @refcl_vary_real(i32 5, i32 64, i32 3, double %wide, double 3.000000e+00, double 0.0
define void @kernel(float %x, double %y) {
  %sum = fadd float %x, %x
  %narrow = call float @_Z3logf(float %sum)
  %wide = call double @_Z3logd(double %y)
  ret void
}

declare float @_Z3logf(float)
declare double @_Z3logd(double)
