; PASS: place_private_variables
; CHECK: private_per_item=0
; CHECK: %temporary = alloca
; CHECK-NOT: call void @llvm.lifetime
define i32 @item(ptr addrspace(2) %group, ptr %arguments, ptr %uniforms, ptr %saved, i64 %x, i64 %y, i64 %z,
                 i64 %linear_id, i32 %region) {
  %temporary = alloca [4 x i32]
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(ptr %temporary)
  store i32 1, ptr %temporary
  call void @llvm.lifetime.end.p0(ptr %temporary)
  call void @__refcl_work_group_barrier(i32 1)
  br label %loop
}

declare void @__refcl_work_group_barrier(i32)
