; PASS: vary_relaxed
; CHECK: %sum = fadd
; CHECK: call double @refcl_vary_real(i32 3, i32 32, i32 1,
; A function of the specification's table for relaxed maths gives the hook its family and its argument.
; CHECK: call double @refcl_vary_real(i32 14, i32 64, i32 2, double %log, double 1.000000e+01, double %y,
; Any other keeps its bound.
; CHECK: call double @refcl_vary_real(i32 5, i32 64, i32 3, double %erf, double 1.600000e+01, double 0.0
define void @kernel(float %x, double %y) {
  %sum = fadd float %x, %x
  %log = call double @_Z3logd(double %y)
  %erf = call double @_Z3erfd(double %y)
  ret void
}

declare double @_Z3logd(double)
declare double @_Z3erfd(double)
