; PASS: flush_denormals
; CHECK-LABEL: define float @product(
; CHECK: [[A:%[0-9]+]] = select i1 %{{[0-9]+}}, float %{{[0-9]+}}, float %a
; CHECK: [[B:%[0-9]+]] = select i1 %{{[0-9]+}}, float %{{[0-9]+}}, float %b
; CHECK-NEXT: %result = fmul float [[A]], [[B]]
; CHECK: [[RESULT:%[0-9]+]] = select i1 %{{[0-9]+}}, float %{{[0-9]+}}, float %result
; CHECK-NEXT: ret float [[RESULT]]
define float @product(float %a, float %b) {
  %result = fmul float %a, %b
  ret float %result
}

; CHECK-LABEL: define double @doubles_and_copies(
; CHECK-NOT: select
define double @doubles_and_copies(double %a, ptr %from, ptr %to) {
  %value = load float, ptr %from
  store float %value, ptr %to
  %result = fmul double %a, %a
  ret double %result
}
