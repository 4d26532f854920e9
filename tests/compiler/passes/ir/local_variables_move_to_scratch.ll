; PASS: place_local_variables
; CHECK: alignment=256 local=272
; CHECK-NOT: addrspace(3) global
; CHECK: %tile = getelementptr inbounds i8, ptr addrspace(3) {{.*}}, i64 256
; CHECK: [[ELEMENT:%.*]] = getelementptr i32, ptr addrspace(3) %tile, i64 1
; CHECK: store i32 1, ptr addrspace(3) [[ELEMENT]]
@flag = internal addrspace(3) global i8 undef
@tile = internal addrspace(3) global [4 x i32] undef, align 256

define void @kernel() {
  store i8 1, ptr addrspace(3) @flag
  store i32 1, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @tile, i64 1)
  ret void
}
