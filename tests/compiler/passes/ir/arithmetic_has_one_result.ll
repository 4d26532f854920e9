; PASS: define_arithmetic

; CHECK-LABEL: @divide(
; CHECK: [[NEGATES:%.*]] = icmp eq <2 x i32> {{.*}}, splat (i32 -1)
; CHECK: icmp eq <2 x i32> {{.*}}, zeroinitializer
; CHECK: [[DIVISOR:%.*]] = select <2 x i1> {{.*}}, <2 x i32> splat (i32 1)
; CHECK: [[NEGATIVE:%.*]] = sub <2 x i32> zeroinitializer, %a
; CHECK: [[DIVIDEND:%.*]] = select <2 x i1> [[NEGATES]], <2 x i32> [[NEGATIVE]], <2 x i32> %a
; CHECK: sdiv <2 x i32> [[DIVIDEND]], [[DIVISOR]]
define <2 x i32> @divide(<2 x i32> %a, <2 x i32> %b) {
  %result = sdiv <2 x i32> %a, %b
  ret <2 x i32> %result
}

; CHECK-LABEL: @divide_by_constant(
; CHECK-NEXT: srem i32 %a, 7
define i32 @divide_by_constant(i32 %a) {
  %result = srem i32 %a, 7
  ret i32 %result
}

; CHECK-LABEL: @contract(
; CHECK-NEXT: call float @llvm.fma.f32(float %a, float %a, float %a)
; CHECK-NEXT: fadd float
define float @contract(float %a) {
  %fused = call float @llvm.fmuladd.f32(float %a, float %a, float %a)
  %result = fadd fast float %fused, %a
  ret float %result
}

; CHECK-LABEL: @contract_halves(
; CHECK: call half @llvm.fma.f16
define half @contract_halves(half %a) {
  %result = call half @llvm.fmuladd.f16(half %a, half %a, half %a)
  ret half %result
}

; CHECK-LABEL: @convert(
; CHECK: fcmp ult float %a, 0.0
; CHECK: fcmp oge float %a, 2.56
define i8 @convert(float %a) {
  %result = fptoui float %a to i8
  ret i8 %result
}
