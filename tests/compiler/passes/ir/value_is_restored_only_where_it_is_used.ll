; PASS: cut_regions
; CHECK: store i32 %value
; CHECK-NEXT: ret i32 1
; CHECK-NOT: {{load|store}}
; CHECK: ret i32 2
; CHECK: %value{{.*}} = load i32
define i32 @item(ptr addrspace(2) %group, ptr %arguments, ptr %uniforms, ptr %saved, i64 %x, i64 %y, i64 %z,
                 i64 %linear_id, i32 %region) {
  %value = call i32 @produce()
  call void @__refcl_work_group_barrier(i32 1)
  call void @__refcl_work_group_barrier(i32 1)
  call void @consume(i32 %value)
  ret i32 0
}

declare i32 @produce()
declare void @consume(i32)
declare void @__refcl_work_group_barrier(i32)
