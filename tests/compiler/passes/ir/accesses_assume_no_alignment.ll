; PASS: drop_assumptions
; CHECK: define void @kernel(ptr addrspace(1) noalias %data)
; CHECK-NEXT: %unset = alloca i32
; CHECK-NEXT: store i32 0, ptr %unset
; CHECK-NEXT: load <4 x float>, ptr addrspace(1) %data, align 1{{$}}
; CHECK-NEXT: store <4 x float> zeroinitializer, ptr addrspace(1) %data, align 1{{$}}
define void @kernel(ptr addrspace(1) noalias noundef align 16 %data) {
  %unset = alloca i32
  %value = load <4 x float>, ptr addrspace(1) %data, align 16
  store <4 x float> undef, ptr addrspace(1) %data, align 16
  ret void
}
