; PASS: specialize
; The work-groups are 16 by 4 by 1, and ids are small. The offsets are those of abi/group.h.
; CHECK: define i32 @item({{.*}} range(i64 0, 16) %x, i64 range(i64 0, 4) %y, {{.*}} range(i64 0, 64) %linear_id,
; CHECK: %global_size = load i64, {{.*}} !range [[SMALL:![0-9]+]]
; CHECK: %address = load i64, ptr addrspace(2) %local_variables, align {{[0-9]+$}}
; CHECK: %argument = load i64, ptr %other, align {{[0-9]+$}}
; CHECK: call void @use(i64 4, i64 64, i64 0, i64 %global_size, i64 %address, i64 %argument)
; CHECK: [[SMALL]] = !{i64 0, i64 1073741824}
define i32 @item(ptr addrspace(2) %group, ptr %arguments, ptr %uniforms, ptr %saved, i64 %x, i64 %y, i64 %z,
                 i64 %linear_id, i32 %region) {
  %local_size_y = getelementptr i8, ptr addrspace(2) %group, i64 144
  %height = load i64, ptr addrspace(2) %local_size_y
  %capacity = getelementptr i8, ptr addrspace(2) %group, i64 104
  %items = load i64, ptr addrspace(2) %capacity
  %global_size_x = getelementptr i8, ptr addrspace(2) %group, i64 24
  %global_size = load i64, ptr addrspace(2) %global_size_x
  %local_variables = getelementptr i8, ptr addrspace(2) %group, i64 184
  %address = load i64, ptr addrspace(2) %local_variables
  %other = getelementptr i8, ptr %arguments, i64 104
  %argument = load i64, ptr %other
  call void @use(i64 %height, i64 %items, i64 %z, i64 %global_size, i64 %address, i64 %argument)
  ret i32 0
}

declare void @use(i64, i64, i64, i64, i64, i64)
