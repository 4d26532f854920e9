; PASS: expand_shifts
; CHECK-COUNT-3: load i32
; CHECK-COUNT-3: store i32
; CHECK: call void @llvm.memmove.p0.p0.i64(ptr %other, ptr %array
define i32 @item(ptr addrspace(2) %group, ptr %arguments, ptr %uniforms, ptr %saved, i64 %x, i64 %y, i64 %z,
                 i64 %linear_id, i32 %region) {
  %array = alloca [4 x i32]
  %other = alloca [4 x i32]
  %second = getelementptr i8, ptr %array, i64 4
  call void @llvm.memmove.p0.p0.i64(ptr %second, ptr %array, i64 12, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %other, ptr %array, i64 12, i1 false)
  ret i32 0
}
