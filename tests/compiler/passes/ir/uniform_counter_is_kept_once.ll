; PASS: cut_regions
; A work-item that returns early does not make the counter differ.
; CHECK: uniforms=64 saved_per_item=0
; CHECK: getelementptr inbounds i8, ptr %saved, i64 0
; CHECK: resume:
; CHECK: getelementptr inbounds i8, ptr %uniforms, i64 0
define i32 @item(ptr addrspace(2) %group, ptr %arguments, ptr %uniforms, ptr %saved, i64 %x, i64 %y, i64 %z,
                 i64 %linear_id, i32 %region) {
entry:
  %count = load i64, ptr %arguments
  %leaves = icmp eq i64 %x, 3
  br i1 %leaves, label %exit, label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @__refcl_work_group_barrier(i32 1)
  %next = add i64 %index, 1
  %again = icmp ult i64 %next, %count
  br i1 %again, label %loop, label %exit
exit:
  ret i32 0
}

declare void @__refcl_work_group_barrier(i32)
