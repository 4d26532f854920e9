; PASS: vary
; The first argument of a hook is an abi::variation::Operation, and the mask has a bit for each that occurs.
; CHECK-LABEL: define void @kernel
; CHECK-NEXT: call void @refcl_vary_begin(i32 34)
;
; A function gets the bound of its row, and an exact one no hook.
; CHECK: %tan = call
; CHECK-NEXT: [[TAN:%[0-9]+]] = call double @refcl_vary_real(i32 5, i32 64, i32 1, double %tan,
; CHECK-SAME: double 5.000000e+00, double 0.0
; CHECK-NEXT: %floor = call
;
; A product may be fused only if it reaches an addition, which is itself exact.
; CHECK-NEXT: %added = fmul
; CHECK-NEXT: [[ADDED:%[0-9]+]] = call double @refcl_vary_real(i32 1, i32 64, i32 2, double %added,
; CHECK-SAME: double %x, double %y,
; CHECK-NEXT: %sum = fadd double [[ADDED]], [[TAN]]
; CHECK-NEXT: %stored = fmul double %sum, %floor
; CHECK-NEXT: store double %stored
;
; The program's own overload of a built-in's name is exact.
; CHECK-NEXT: %own = call double @_Z3expd(double %x)
; CHECK-NEXT: store double %own
define void @kernel(double %x, double %y, ptr addrspace(1) %out) {
  %tan = call double @_Z3tand(double %x)
  %floor = call double @_Z5floord(double %x)
  %added = fmul double %x, %y
  %sum = fadd double %added, %tan
  %stored = fmul double %sum, %floor
  store double %stored, ptr addrspace(1) %out
  %own = call double @_Z3expd(double %x)
  store double %own, ptr addrspace(1) %out
  ret void
}

define double @_Z3expd(double %x) {
  ret double %x
}

declare double @_Z3tand(double)
declare double @_Z5floord(double)
