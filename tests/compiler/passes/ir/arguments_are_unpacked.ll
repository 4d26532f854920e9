; PASS: wrap_kernel
; CHECK: define internal i32 @item(
; CHECK: %pair = alloca { i32, i32 }
; CHECK: %data = load ptr addrspace(1), ptr %arguments
; CHECK: call void @llvm.memcpy{{.*}}%pair, {{.*}}, i64 8, i1 false)
; CHECK: %tile = getelementptr inbounds i8, ptr addrspace(3)
; CHECK: call void @kernel(ptr addrspace(1) %data, ptr byval({ i32, i32 }) %pair, ptr addrspace(3) %tile)
; CHECK: ret i32 0
define void @kernel(ptr addrspace(1) %data, ptr byval({ i32, i32 }) %pair, ptr addrspace(3) %tile) {
  ret void
}
