; PASS: place_private_variables
; CHECK: private_per_group=1000000 private_per_item=24
; CHECK: %before = alloca
; CHECK-NOT: alloca
; CHECK: %large = getelementptr inbounds i8, ptr %private, i64 0
; CHECK: %frame = getelementptr inbounds [24 x i8], ptr %frames, i64 %linear_id
; CHECK: %escaped = getelementptr inbounds i8, ptr %frame, i64 0
; CHECK: %across = getelementptr inbounds i8, ptr %frame, i64 8
define i32 @item(ptr addrspace(2) %group, ptr %arguments, ptr %uniforms, ptr %saved, i64 %x, i64 %y, i64 %z,
                 i64 %linear_id, i32 %region) {
  %before = alloca [4 x i32]
  %across = alloca [4 x i32]
  %escaped = alloca [2 x i32]
  %large = alloca [1000000 x i8]
  store i32 1, ptr %before
  store i32 1, ptr %across
  store ptr %escaped, ptr %saved
  call void @__refcl_work_group_barrier(i32 1)
  %value = load i32, ptr %across
  store i32 %value, ptr %large
  ret i32 0
}

declare void @__refcl_work_group_barrier(i32)
