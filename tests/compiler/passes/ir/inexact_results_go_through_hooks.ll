; PASS: vary
; The first argument of a hook is an abi::variation::Operation, and the mask has a bit for each that occurs.
; CHECK-LABEL: define void @kernel
; CHECK-NEXT: call void @refcl_vary_begin(i32 1058)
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
;
; Outside its domain a result is unspecified, and the domain depends on the signedness.
; CHECK: %signed = call
; CHECK: ashr i32 %{{.*}}, 8
; CHECK: @refcl_vary_integer(i32 3,
; CHECK: %unsigned = call
; CHECK: lshr i32 %{{.*}}, 8
; CHECK: @refcl_vary_integer(i32 4,
; CHECK: %converted = call
; CHECK-NEXT: fcmp uge double %x, 2.560000e+02
; CHECK: @refcl_vary_integer(i32 5,
; CHECK: %saturated = call
; CHECK-NEXT: ret void
define void @kernel(double %x, double %y, i32 %i, ptr addrspace(1) %out) {
  %tan = call double @_Z3tand(double %x)
  %floor = call double @_Z5floord(double %x)
  %added = fmul double %x, %y
  %sum = fadd double %added, %tan
  %stored = fmul double %sum, %floor
  store double %stored, ptr addrspace(1) %out
  %own = call double @_Z3expd(double %x)
  store double %own, ptr addrspace(1) %out
  %signed = call i32 @_Z5mul24ii(i32 %i, i32 %i)
  %unsigned = call i32 @_Z5mul24jj(i32 %i, i32 %i)
  %converted = call i8 @_Z13convert_uchard(double %x)
  %saturated = call i8 @_Z17convert_uchar_satd(double %x)
  ret void
}

define double @_Z3expd(double %x) {
  ret double %x
}

declare double @_Z3tand(double)
declare double @_Z5floord(double)
declare i32 @_Z5mul24ii(i32, i32)
declare i32 @_Z5mul24jj(i32, i32)
declare i8 @_Z13convert_uchard(double)
declare i8 @_Z17convert_uchar_satd(double)
