; PASS: bind_work_item
; CHECK: call void @use(ptr addrspace(2) %group, i64 %y, i32 8)
; CHECK-NOT: __refcl
define i32 @item(ptr addrspace(2) %group, ptr %arguments, ptr %uniforms, ptr %saved, i64 %x, i64 %y, i64 %z,
                 i64 %linear_id, i32 %region) {
  %description = call ptr addrspace(2) @__refcl_group()
  %id = call i64 @__refcl_local_id_y()
  %size = call i32 @__refcl_sub_group_size()
  call void @use(ptr addrspace(2) %description, i64 %id, i32 %size)
  ret i32 0
}

declare ptr addrspace(2) @__refcl_group()
declare i64 @__refcl_local_id_y()
declare i32 @__refcl_sub_group_size()
declare void @use(ptr addrspace(2), i64, i32)
