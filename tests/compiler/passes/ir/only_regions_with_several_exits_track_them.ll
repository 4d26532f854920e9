; PASS: build_regions
; CHECK: @__refcl_regions = constant [2 x ptr] [ptr @items, ptr @items.1]
; CHECK-NOT: @item
; CHECK: define internal i32 @items(
; CHECK-NOT: call void @after
; CHECK: %next_regions = load ptr
; CHECK: select i1 {{.*}}, i32 -1
; CHECK: define internal i32 @items.1(
; CHECK-NOT: next_regions
; CHECK: call void @after(i64 %x)
; CHECK-NOT: next_regions
; CHECK: ret i32 0
define i32 @item(ptr addrspace(2) %group, ptr %arguments, ptr %uniforms, ptr %saved, i64 %x, i64 %y, i64 %z,
                 i64 %linear_id, i32 %region) {
  %leaves = icmp eq i64 %x, 3
  br i1 %leaves, label %exit, label %stay
stay:
  call void @__refcl_work_group_barrier(i32 1)
  call void @after(i64 %x)
  br label %exit
exit:
  ret i32 0
}

declare void @after(i64)
declare void @__refcl_work_group_barrier(i32)
