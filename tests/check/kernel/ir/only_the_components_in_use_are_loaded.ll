; PASS: narrow_loads
; CHECK: [[Z:%.*]] = getelementptr float, ptr addrspace(1) %shared, i64 2
; CHECK-NEXT: load <2 x float>, ptr addrspace(1) [[Z]], align 8
; CHECK-NOT: load <4 x float>, ptr addrspace(1)
; CHECK: load <4 x float>, ptr %own
define void @kernel(ptr addrspace(1) %shared, ptr %own) {
  %a = load <4 x float>, ptr addrspace(1) %shared, align 16
  %zw = shufflevector <4 x float> %a, <4 x float> poison, <2 x i32> <i32 2, i32 3>
  %b = load <4 x float>, ptr %own, align 16
  %x = extractelement <4 x float> %b, i32 0
  ret void
}
