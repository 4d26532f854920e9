; PASS: cut_regions
; CHECK: uniforms=0 saved_per_item=4 first_sub_group_region=2
; CHECK: switch i32 %region, label %start [
; CHECK-NEXT: i32 1, label %resume
; CHECK: store i32 %value, ptr
; CHECK-NEXT: ret i32 1
; CHECK: resume:
; CHECK: load ptr addrspace(1), ptr %arguments
; CHECK-NEXT: [[ELEMENT:%.*]] = getelementptr i32, ptr addrspace(1) {{.*}}, i64 %x
; CHECK: [[VALUE:%value.*]] = load i32
; CHECK: store i32 [[VALUE]], ptr addrspace(1) [[ELEMENT]]
define i32 @item(ptr addrspace(2) %group, ptr %arguments, ptr %uniforms, ptr %saved, i64 %x, i64 %y, i64 %z,
                 i64 %linear_id, i32 %region) {
  %data = load ptr addrspace(1), ptr %arguments
  %element = getelementptr i32, ptr addrspace(1) %data, i64 %x
  %value = load i32, ptr addrspace(1) %element
  call void @__refcl_work_group_barrier(i32 1)
  store i32 %value, ptr addrspace(1) %element
  ret i32 0
}

declare void @__refcl_work_group_barrier(i32)
